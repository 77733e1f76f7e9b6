import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest
import yaml
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage
from vision_msgs.msg import Detection2DArray, Detection3DArray, LabelInfo

import roomsight
from roomsight_core.messages.detections import to_detections
from roomsight_core.messages.serialization import typestore
from roomsight_core.ros.parameters import PARAMETERS
from ros_peer import detector_node, image_message

CONFIG = Path(__file__).parents[3] / "config" / "detector.yaml"
HASHES = {
    Detection2DArray: "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968",
    Detection3DArray: "793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018",
    LabelInfo: "3d37df4015cdf660cc851c51897f2acd957e1ca6205ba0a99aebffb9406b0783",
}


@pytest.fixture(scope="module")
def peer(model):
    with detector_node(model=str(model)) as peer:
        yield peer


@pytest.fixture(scope="module")
def expected(model, photo):
    return roomsight.Detector(model)(photo)


def assert_equal(answer, expected):
    found = to_detections(answer)
    assert found.names == expected.names
    np.testing.assert_allclose(found.boxes, expected.boxes, atol=0.01)


@pytest.mark.parametrize("kind", HASHES)
def test_vision_msgs_has_the_released_type_hashes(peer, kind):
    assert typestore().hash_rihs01(f"vision_msgs/msg/{kind.__name__}") == f"RIHS01_{HASHES[kind]}"
    with peer.publisher(kind, kind.__name__) as publisher:
        (info,) = peer.until(lambda: peer.node.get_publishers_info_by_topic(publisher.topic_name))
    assert bytes(info.topic_type_hash.value).hex() == HASHES[kind]


def test_an_idle_node_names_the_resolved_topic(peer):
    peer.says(f"no publisher on {peer.node.get_namespace()}/image")
    assert "no publisher on" in peer.process.log.read_text()
    with peer.publisher():
        peer.says("no frames from")
    assert "OpenVINO" in peer.value("runtime")


@pytest.mark.parametrize("qos", [5, qos_profile_sensor_data], ids=["reliable", "best effort"])
def test_the_node_gives_what_the_python_call_gives(peer, photo, expected, qos):
    with peer.publisher(qos=qos) as camera:
        for message in (image_message(photo), image_message(photo[..., ::-1], "bgr8")):
            answer = peer.ask(camera, message)
            assert_equal(answer, expected)
            assert answer.header == answer.detections[0].header == message.header


@pytest.mark.parametrize("topic", ["image", "image/compressed"])
def test_compressed_images_need_no_setting(peer, photo, expected, topic):
    png = cv2.imencode(".png", photo[..., ::-1])[1].tobytes()
    with peer.publisher(CompressedImage, topic) as camera:
        answer = peer.ask(camera, CompressedImage(format="rgb8; png compressed bgr8", data=png))
    assert_equal(answer, expected)


def test_a_truncated_frame_is_counted_and_skipped(peer, photo, expected):
    cut = image_message(photo)
    cut.data = cut.data[:1000]
    with peer.publisher() as camera:
        peer.until(lambda: int(peer.value("skipped") or 0), lambda: camera.publish(cut))
        assert "cut short" in peer.status.message
        assert_equal(peer.ask(camera, image_message(photo)), expected)


def test_a_burst_is_dropped_in_favour_of_its_newest_frame(peer, photo):
    noise = np.random.default_rng(0).integers(0, 255, (1080, 1920, 3), np.uint8)
    slow = CompressedImage(format="jpeg", data=cv2.imencode(".jpg", noise)[1].tobytes())
    with peer.publisher(CompressedImage) as camera:
        peer.ask(camera, slow)
        stamps = []
        for _ in range(15):
            stamps.append(peer.stamp(slow))
            camera.publish(slow)
        peer.until(lambda: stamps[-1] in peer.answers)
    assert sum(stamp in peer.answers for stamp in stamps) < len(stamps)


def test_threshold_and_classes_change_at_run_time(peer, model, photo, expected):
    card, message = roomsight.Detector(model).card, image_message(photo)
    peer.until(lambda: peer.labels)
    assert [entry.class_name for entry in peer.labels[0].class_map] == card.classes
    assert peer.labels[0].threshold == pytest.approx(card.threshold)
    with peer.publisher() as camera:
        assert peer.set("classes", expected.names[:1]).successful
        assert set(to_detections(peer.ask(camera, message)).names) == {expected.names[0]}
        assert peer.set("threshold", 1).successful
        assert not peer.ask(camera, message).detections
        peer.until(lambda: peer.labels[-1].threshold == 1)
        assert peer.set("threshold", -1.0).successful and peer.set("classes", []).successful
        assert_equal(peer.ask(camera, message), expected)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("threshold", 1.5, "range"),
        ("threshold", -0.5, "from 0 to 1"),
        ("threshold", "high", "from 0 to 1"),
        ("classes", ["unicorn"], "no class 'unicorn'"),
        ("model", "other", "unconfigured"),
    ],
)
def test_bad_parameters_are_refused(peer, name, value, cause):
    peer.until(lambda: peer.labels)
    result = peer.set(name, value)
    assert not result.successful and cause in result.reason


def test_every_parameter_is_described_and_the_example_file_is_current(peer):
    described = peer.call(DescribeParameters, "describe_parameters", names=list(PARAMETERS))
    assert [bool(each.description) for each in described.descriptors] == [True] * len(PARAMETERS)
    example = yaml.safe_load(CONFIG.read_text())["/**"]["ros__parameters"]
    assert example == {name: PARAMETERS[name][0] for name in example}


def test_a_failed_configure_then_two_lifecycles(model, photo, expected):
    with detector_node(autostart=False, model="nowhere") as peer, peer.publisher() as camera:
        assert not peer.transition("configure")
        peer.says("nowhere: no such folder")
        assert peer.set("model", str(model)).successful
        threads = []
        for _ in range(2):
            assert peer.transition("configure") and peer.transition("activate")
            assert_equal(peer.ask(camera, image_message(photo)), expected)
            assert peer.transition("deactivate") and peer.transition("cleanup")
            peer.until(lambda: camera.get_subscription_count() == 0)
            threads.append(psutil.Process(peer.process.process.pid).num_threads())
        assert threads[1] <= threads[0]
    assert peer.process.process.returncode == 0


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("device:=gpu", "auto, cpu, cuda"), ("threads:=-2", "threads"), ("threads:=1", "no model")],
)
def test_a_bad_start_says_why(setting, cause):
    arguments = ["--ros-args", "--params-file", CONFIG, "-p", setting]
    done = subprocess.run(
        [sys.executable, "-m", "dunet_ros.node", *arguments],
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 1
    assert cause in done.stderr and "Traceback" not in done.stderr


def test_the_overlay_needs_only_what_a_ros_laptop_has():
    program = """import sys, unittest.mock as mock
sys.modules.update(dict.fromkeys(["rosbags", "pydantic", "PIL", "av", "rich", "openvino"]))
sys.modules.update(cv_bridge=mock.Mock(), message_filters=mock.Mock())
import roomsight_core.ros.overlay_node"""
    subprocess.run([sys.executable, "-c", program], check=True)
