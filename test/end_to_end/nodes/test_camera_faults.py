"""What real cameras send, against the running node."""

import time
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage
from vision_msgs.msg import Detection2DArray
from visualization_msgs.msg import Marker

import roomsight
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.io.images import read_image
from roomsight_core.messages.detections import to_detections
from roomsight_core.messages.serialization import stamp_of
from roomsight_core.ros.node_process import node_process
from roomsight_core.types.boxes import box_iou
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.frame import Frame
from ros_peer import Rig, detector_node, image_message


@pytest.fixture(scope="module")
def rig(model, photo):
    with ExitStack() as stack:
        peer = stack.enter_context(detector_node(model=str(model)))
        yield Rig(peer, stack, Frame(photo, camera=PinholeCamera.assumed(640, 360)))


@pytest.fixture(scope="module")
def detector(model):
    return roomsight.Detector(model)


def answer(rig, message):
    return to_detections(rig.peer.ask(rig.colour, message))


def solids(rig, depth):
    return rig.solids[rig.stream(depth, rig.solids.get)].detections


def bayer(rgb):
    mosaic = rgb[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = rgb[::2, ::2, 0], rgb[1::2, 1::2, 2]
    return mosaic


def grey(rgb):
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def yuv(rgb, order):
    y, u, v = np.moveaxis(
        cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV) * [219 / 255, 1, 1] + [16, 0, 0], 2, 0
    )
    colour = np.stack([u[:, ::2], v[:, ::2]], 2).reshape(y.shape)
    return np.stack([y, colour][::order], 2).round().astype(np.uint8)


ENCODINGS = {
    "rgba8": (lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA), cv2.COLOR_RGBA2RGB),
    "bgra8": (lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA), cv2.COLOR_BGRA2RGB),
    "mono8": (grey, cv2.COLOR_GRAY2RGB),
    "mono16": (lambda rgb: grey(rgb) * np.uint16(257), cv2.COLOR_GRAY2RGB),
    "yuv422": (lambda rgb: yuv(rgb, -1), cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (lambda rgb: yuv(rgb, 1), cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": (bayer, cv2.COLOR_BayerRGGB2RGB),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_encoding_gives_what_its_picture_gives_as_rgb8(rig, photo, encoding):
    encode, decode = ENCODINGS[encoding]
    pixels = encode(photo)
    rgb = cv2.cvtColor(pixels.astype(np.uint8), decode)
    assert encoding.startswith("mono") or np.abs(rgb.astype(int) - photo).mean() < 8
    assert rig.peer.set("threshold", 0.0).successful
    found, expected = answer(rig, image_message(pixels, encoding)), answer(rig, image_message(rgb))
    assert rig.peer.set("threshold", -1.0).successful
    assert found and list(found) == list(expected)


def test_the_size_may_change_in_mid_stream(rig, rooms, detector):
    """Every object is asked for in both. The portrait picture shows them at the photo's scale."""

    def sure(rgb):
        found = detector(rgb)
        return found[found.scores > detector.threshold + 0.1]

    pictures = map(read_image, sorted(rooms.glob("test/*.jpg")))
    objects = sure(photo := max(pictures, key=lambda rgb: sure(rgb).scores.sum()))
    left = int(np.clip(objects.boxes[:, 0].min() - 20, 0, 40)) // 8 * 8
    portrait = np.pad(photo[:, left : left + 600], ((256, 24), (0, 0), (0, 0)), "edge")
    assert len(objects) >= 2 and portrait.shape[:2] == (640, 600)
    for rgb, moved in [
        (cv2.resize(photo, (1280, 720)), 2 * objects.boxes),
        (portrait, objects.boxes + [-left, 256] * 2),
    ]:
        found = answer(rig, image_message(rgb))
        np.testing.assert_allclose(found.boxes, detector(rgb).boxes, atol=0.01)
        same_class = np.array(objects.names)[:, None] == np.array(found.names)
        assert ((box_iou(moved, found.boxes) * same_class).max(1) > 0.7).all()


def test_padded_rows_and_big_endian_depth(rig, photo, detector):
    for rgb in (photo[:7, :5], photo):
        rows = np.pad(rgb.reshape(len(rgb), -1), ((0, 0), (0, 1)), constant_values=255)
        message = image_message(rows)
        message.width = rgb.shape[1]
        np.testing.assert_allclose(answer(rig, message).boxes, detector(rgb).boxes, atol=0.01)
    depth = image_message(np.full((360, 640), 1500, ">u2"), "16UC1")
    depth.is_bigendian = 1
    assert solids(rig, depth)[0].bbox.center.position.z == pytest.approx(1.5, abs=1e-3)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 0])
def test_a_box_with_no_depth_is_only_2d(rig, photo, detector, value):
    found = detector(photo)
    depth = np.full((360, 640), 2, np.float32)
    x1, y1, x2, y2 = found.boxes[0].astype(int)
    depth[y1 : y2 + 1, x1 : x2 + 1] = value
    stamp = rig.stream(
        image_message(depth, "32FC1"), lambda s: s in rig.solids and s in rig.peer.answers
    )
    ids = [each.id for each in rig.peer.answers[stamp].detections]
    assert len(ids) == len(found) and [each.id for each in rig.solids[stamp].detections] == ids[1:]


@pytest.mark.parametrize("middle", [4.0, 0.0], ids=["a wall through it", "a hole"])
def test_a_hollow_object_has_its_own_depth(rig, photo, detector, middle):
    depth, box = np.full((360, 640), 4, np.float32), detector(photo).boxes[0].reshape(2, 2)
    for share, value in ((1, 1.5), (0.7, middle)):
        (x1, y1), (x2, y2) = (box.mean(0) + share * (box - box.mean(0))).round().astype(int)
        depth[y1:y2, x1:x2] = value
    assert solids(rig, image_message(depth, "32FC1"))[0].bbox.center.position.z == pytest.approx(
        1.5, abs=0.02
    )


def test_2d_goes_on_when_depth_stops(rig, photo):
    solids(rig, image_message(np.full((360, 640), 1500, "u2"), "16UC1"))
    rig.peer.until(
        lambda: answer(rig, image_message(photo)) and "s from the colour" in rig.peer.status.message
    )
    assert float(rig.peer.value("depth_offset_s")) <= -1


@pytest.mark.parametrize(
    ("suffix", "cause"), [(".jpg", "publish it as PNG"), (".png", "only 8 bits")]
)
def test_lossy_depth_is_refused_by_name(rig, suffix, cause):
    data = cv2.imencode(suffix, np.full((360, 640), 9, np.uint8))[1].tobytes()
    depth = CompressedImage(
        format=f"16UC1; {'jpeg' if suffix == '.jpg' else 'png'} compressed", data=data
    )
    rig.stream(depth, lambda _: cause in rig.peer.status.message)


def test_markers_go_with_their_detections(rig, photo, detector):
    found, depth = detector(photo), image_message(np.full((360, 640), 1500, "u2"), "16UC1")
    for classes, rgb, count in [
        ([], photo, len(found)),
        (found.names[:1], photo, found.names.count(found.names[0])),
        ([], 0 * photo, 0),
    ]:
        assert rig.peer.set("classes", classes).successful
        markers = rig.markers[
            rig.stream(depth, lambda s: s in rig.solids and s in rig.markers, rgb=rgb)
        ]
        assert [each.action for each in markers] == [Marker.DELETEALL] + [Marker.ADD] * 2 * count


def test_a_looping_bag_of_3_mb_frames_gives_the_same_second_pass(model, photo, tmp_path):
    large = cv2.resize(photo, (1280, 720))
    write_bag([Frame(np.roll(large, 8 * n, 1)) for n in range(6)], tmp_path / "a.mcap", 10)
    passes = {}
    with detector_node(model=str(model), use_sim_time=True) as peer:
        peer.says("no publisher")
        peer.node.create_subscription(
            Detection2DArray,
            "detections",
            lambda array: passes.setdefault(stamp_of(array), []).append(array),
            100,
        )
        settings = {"bag": str(tmp_path / "a.mcap"), "loop": True}
        with node_process(
            "roomsight_core.ros.bag_node", peer.node.get_namespace(), settings, camera=True
        ):
            peer.until(lambda: len(passes) == 6 and min(map(len, passes.values())) >= 3)
        assert int(peer.value("received")) >= int(peer.value("processed")) > 0
    for _, second, third, *_ in passes.values():
        assert second.detections and list(to_detections(second)) == list(to_detections(third))
        assert not {each.id for each in second.detections} & {each.id for each in third.detections}


def test_a_slow_model_answers_every_frame_from_a_recent_pass(model, photo, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2] / "support"), prepend=":")
    with detector_node("slow_node", model=str(model)) as peer, peer.publisher() as camera:
        own = peer.ask(camera, image_message(photo)).detections
        stamps = []
        for shift in range(60):
            stamps.append(peer.stamp(message := image_message(np.roll(photo, shift // 3, 1))))
            camera.publish(message)
            time.sleep(1 / 30)
        last = peer.until(lambda: peer.answers.get(stamps[-1])).detections
        peer.until(lambda: int(peer.value("carried")) > 40)
        # An inference lasts 200 ms, so a backlog would be many seconds old.
        assert 200 <= float(peer.value("pass_age_ms")) < 1000
    assert sum(stamp in peer.answers for stamp in stamps) >= 57
    (moved,) = (each for each in last if each.id == own[0].id)
    assert moved.bbox.center.position.x - own[0].bbox.center.position.x == pytest.approx(19, abs=4)
