"""Frames reach the node, and each gets its own depth, however a real camera sends them."""

import itertools
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from vision_msgs.msg import Detection3DArray

import roomsight
from commands import refusal, run
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.messages.serialization import SECOND
from roomsight_core.ros.isolation import PROFILE_VARIABLES
from roomsight_core.ros.node_process import node_process
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.frame import Frame
from ros_peer import Rig, detector_node, image_message

CAMERA = """
import sys, time, rclpy
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("camera", namespace=sys.argv[1])
qos = 10 if sys.argv[2] == "reliable" else qos_profile_sensor_data
publisher = node.create_publisher(Image, "image", qos)
message = Image(width=1280, height=720, step=3840, encoding="rgb8")
message.data.frombytes(bytes(3840 * 720))
while not publisher.get_subscription_count():
    time.sleep(0.05)
time.sleep(0.3)
for message.header.stamp.sec in range(1, 101):
    publisher.publish(message)
    time.sleep(1 / 30)
time.sleep(0.5)
"""


def stock_camera(peer, reliability):
    """100 frames of 720p, from a process with Fast DDS's default settings."""
    environment = {k: v for k, v in os.environ.items() if k not in PROFILE_VARIABLES}
    arguments = [sys.executable, "-c", CAMERA, peer.node.get_namespace(), reliability]
    return subprocess.Popen(arguments, env=environment)


def test_every_frame_of_a_reliable_camera_arrives(model):
    with detector_node(model=str(model)) as peer:
        peer.until(lambda: peer.labels and peer.status)
        assert stock_camera(peer, "reliable").wait(60) == 0
        time.sleep(0.6)
        assert int(peer.value("received")) >= 99


def test_frames_lost_by_a_best_effort_camera_are_named_with_the_remedy(model):
    with detector_node(model=str(model)) as peer:
        peer.until(lambda: peer.labels and peer.status)
        with stock_camera(peer, "best effort"):
            peer.says("fastdds.xml")
        assert int(peer.value("lost")) > 10


@pytest.mark.parametrize("stamped", [True, False], ids=["stamped", "zero stamps"])
def test_depth_that_comes_after_its_colour_is_its_own_until_it_stops(model, photo, stamped):
    with ExitStack() as stack:
        peer = stack.enter_context(detector_node(model=str(model)))
        rig, arrays = Rig(peer, stack, Frame(photo, camera=PinholeCamera.assumed(640, 360))), []
        depths = stack.enter_context(peer.publisher(topic="depth"))
        peer.node.create_subscription(Detection3DArray, "detections_3d", arrays.append, 100)

        def send(number, with_depth=True):
            colour, depth = (
                image_message(photo),
                image_message(np.full((9, 16), 1000 + number, "u2"), "16UC1"),
            )
            colour.header.frame_id, depth.header = "eye", colour.header
            colour.header.stamp.sec, colour.header.stamp.nanosec = divmod(
                stamped * (number + 99) * SECOND // 10, SECOND
            )
            rig.colour.publish(colour)
            time.sleep(0.008)
            if with_depth:
                depths.publish(depth)
            time.sleep(0.09)

        warm_up = itertools.count(-90)
        peer.until(lambda: len(arrays) > 3, lambda: send(next(warm_up)))
        time.sleep(0.6)
        arrays.clear()
        for number in range(1, 21):
            send(number, number <= 10)
        time.sleep(1.1)
        assert [round(1000 * each.detections[0].bbox.center.position.z) for each in arrays] == list(
            range(1001, 1011)
        )
        peer.until(lambda: "no 3D" in peer.status.message, lambda: send(30, False))


def test_a_transition_that_is_not_allowed_fails_and_the_node_lives(model, photo):
    with detector_node(model=str(model)) as peer, peer.publisher() as camera:
        peer.ask(camera, image_message(photo))
        request = Transition(id=Transition.TRANSITION_CONFIGURE)
        assert not peer.call(ChangeState, "change_state", transition=request).success
        assert peer.ask(camera, image_message(photo)).detections


def test_a_killed_runs_shared_memory_is_cleared_by_the_next(model, photo, tmp_path):
    def segments():
        return {path for path in Path("/dev/shm").glob("fastrtps_*") if path.stat().st_size > 2**25}

    write_bag([Frame(photo)] * 3, tmp_path / "a.mcap", 30)
    before = segments()
    with node_process(
        "roomsight_core.ros.bag_node", "/killed", {"bag": str(tmp_path / "a.mcap")}, camera=True
    ) as node:
        while not (left := segments() - before):
            time.sleep(0.05)
        time.sleep(0.3)
        node.process.kill()
    done = run("replay", model, tmp_path / "a.mcap")
    assert done.returncode == 0 and not left & segments()


def test_replay_counts_its_progress_in_frames(model, photo, tmp_path, caplog):
    write_bag([Frame(photo, depth=np.ones((9, 16)))] * 9, tmp_path / "a.mcap", 20)
    caplog.set_level("DEBUG", "roomsight")
    roomsight.replay(model, tmp_path / "a.mcap")
    assert set(re.findall(r"Replaying \d+ of (\d+)", caplog.text)) == {"9"}


def test_flight_is_refused_on_a_middleware_that_cannot_be_kept_to_this_machine(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    errors = refusal("collect", "--sim", "--out", tmp_path, "--no-browser")
    assert "rmw_zenoh_cpp" in errors and "--network" in errors
