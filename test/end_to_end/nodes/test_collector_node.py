"""The real node, flying the simulator over UDP through djitellopy."""

import math
import os
import signal
import socket
import time
from contextlib import closing, contextmanager
from dataclasses import asdict, replace

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from sensor_msgs.msg import BatteryState, CameraInfo, Image
from std_msgs.msg import String
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from drone_collector_ros.simulator.server import Simulator
from drone_collector_ros.store import review
from roomsight_core.messages.detections import to_detections
from roomsight_core.messages.serialization import SECOND, stamp_of
from roomsight_core.ros.inputs import SENSOR_QOS
from roomsight_core.scene.captures import figure
from roomsight_core.scene.room import Placed
from ros_peer import detector_node


class Ground:
    """A ROS program at the controls."""

    def __init__(self, peer, simulator):
        self.peer, self.simulator, self.body, self.last = peer, simulator, simulator.body, {}
        for kind, topic in (
            (String, "state"),
            (BatteryState, "battery"),
            (CameraInfo, "camera_info"),
            (Detection2DArray, "tracked"),
        ):
            self.listen(kind, topic)
        self.sticks = peer.node.create_publisher(Twist, "cmd_vel", 1)

    def listen(self, kind, topic):
        return self.peer.node.create_subscription(
            kind, topic, lambda m: self.last.update({topic: m}), SENSOR_QOS
        )

    def until(self, condition, twist=None):
        return self.peer.until(condition, lambda: self.sticks.publish(twist or Twist()))

    def pause(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def becomes(self, state):
        self.until(lambda: self.last.get("state") == String(data=state))

    def ask(self, name):
        return self.peer.call(Trigger, name, owner="")

    def take_off(self):
        self.until(lambda: self.ask("takeoff").success)
        self.becomes("hovering")

    def draw(self, name, called):
        header = self.last["camera_info"].header
        truth = self.simulator.truth_at(stamp_of(self.last["camera_info"]) / SECOND)
        target = Detection2D(header=header, results=[ObjectHypothesisWithPose()])
        x1, y1, x2, y2 = truth.boxes[truth.names.index(name)].tolist()
        target.bbox.center.position.x, target.bbox.center.position.y = (x1 + x2) / 2, (y1 + y2) / 2
        target.bbox.size_x, target.bbox.size_y = x2 - x1, y2 - y1
        target.results[0].hypothesis.class_id = called
        with self.peer.publisher(type(target), "target") as publisher:
            self.until(publisher.get_subscription_count)
            publisher.publish(target)
            self.until(lambda: to_detections(self.last["tracked"]).names == [called])


@contextmanager
def collector(dataset, simulator=None):
    with closing(simulator or Simulator()) as simulator:
        address = asdict(simulator.address)
        assert address["host"] == "127.0.0.1"
        with detector_node("drone_collector_ros.node", dataset=str(dataset), **address) as peer:
            yield Ground(peer, simulator)


def test_a_flight_with_faults(tmp_path):
    simulator = Simulator()
    squatter = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    squatter.bind(("127.0.0.1", simulator.address.state_port))
    with collector(tmp_path, simulator) as ground:
        body, faults = ground.body, simulator.faults
        assert f"port {simulator.address.state_port}" in ground.ask("takeoff").message
        squatter.close()
        faults.dim = True
        ground.until(
            lambda: (
                ground.ask("takeoff").message
                == "takeoff refused: the video is too dark (turn a light on)"
            )
        )

        # Neither late replies nor a garbled state packet matter.
        faults.dim, faults.reply_delay, faults.garbled_state = False, 8, True
        ground.take_off()
        assert 0.9 < ground.last["battery"].percentage <= 1

        twist = Twist()
        twist.linear.y, twist.linear.z, twist.angular.z = 0.1, -0.05, math.radians(4)
        ground.until(lambda: np.sign(body.sticks).tolist() == [-1, 0, -1, -1], twist)
        stopped = time.time()
        ground.peer.until(lambda: not body.sticks.any())
        centred = next(
            when for when, text in simulator.heard.copy() if when > stopped and text == "rc 0 0 0 0"
        )
        assert centred - stopped < 0.5

        # A slow reader of the video gets new frames, not old ones.
        ages = []
        slow = ground.peer.node.create_subscription(
            Image,
            "image",
            lambda m: (ages.append(time.time() - stamp_of(m) / SECOND), time.sleep(0.1)),
            SENSOR_QOS,
        )
        ground.until(lambda: len(ages) > 12)
        ground.peer.node.destroy_subscription(slow)
        assert ages[-1] < 1
        ground.pause(0.3)

        ground.draw("cereal box", "first")
        assert ground.ask("start").success
        ground.until(lambda: len(review.samples(tmp_path)) >= 3)
        room = body.room
        between = (body.position + room.find("cereal box").middle) / 2 * [1, 1, 0]
        body.room = replace(
            room, contents=[*room.contents, Placed(figure(np.random.default_rng(0)), between)]
        )
        ground.becomes("hovering")
        body.room, saved = room, len(review.samples(tmp_path))
        ground.pause(1.5)
        assert len(review.samples(tmp_path)) == saved and not body.sticks.any()

        # A capture that cannot be written stops, and the flight goes on.
        ground.draw("cereal box", "second")
        (tmp_path / "images").rename(tmp_path / "kept")
        (tmp_path / "images").touch()
        assert ground.ask("start").success
        ground.until(lambda: "could not save" in ground.peer.process.log.read_text())
        ground.until(lambda: body.sticks.any())
        assert ground.ask("land").success
        ground.becomes("grounded")

        # A new battery: it comes back by itself, on the ground.
        body.power_on()
        faults.battery = 77
        ground.until(
            lambda: body.streaming and ground.last["battery"].percentage == pytest.approx(0.77)
        )
        assert (body.phase, body.takeoffs, body.collisions) == ("ground", 1, 0)
        (tmp_path / "images").unlink()
        (tmp_path / "kept").rename(tmp_path / "images")
        assert len(review.samples(tmp_path)) == saved


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_the_drone_lands_when_the_node_is_killed_in_mid_move(tmp_path, how):
    with collector(tmp_path) as ground:
        ground.take_off()
        twist = Twist()
        twist.linear.y = 0.2
        ground.until(lambda: ground.body.sticks.any(), twist)
        os.kill(ground.peer.process.process.pid, how)
        time.sleep(0.5)
        assert not ground.body.sticks.any() and ground.body.phase == "landing"
        ground.peer.process.process.kill()


def test_nothing_hangs_when_the_drone_goes_silent(tmp_path):
    with collector(tmp_path) as ground:
        ground.take_off()
        faults = ground.simulator.faults
        faults.deaf = faults.no_state = faults.no_video = True
        assert ground.ask("land").success and ground.ask("emergency").success
        process = ground.peer.process.process
        process.send_signal(signal.SIGINT)
        assert process.wait(4) == 0
        # The watchdog goes on calling, and is heard when the link comes back.
        faults.deaf = False
        time.sleep(0.6)
        assert ground.body.phase == "landing"
