from contextlib import ExitStack

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage
from visualization_msgs.msg import Marker

import roomsight
from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.sources import sample_frame
from ros_peer import Rig, detector_node, image_message


@pytest.fixture(scope="module", params=["dunet_ros.node", "gp_detector_ros.node"])
def setup(request, rooms):
    model = request.getfixturevalue("model" if "dunet" in request.param else "dgp_model")
    detector = roomsight.Detector(model)
    frames = map(sample_frame, load_dataset(rooms, ["val"]).usable("val"))
    frame = max(frames, key=lambda one: detector(one.rgb, one.depth, one.camera).scores.sum())
    with ExitStack() as stack:
        peer = stack.enter_context(detector_node(request.param, model=str(model)))
        yield Rig(peer, stack, frame), detector


def png(depth):
    data = bytes(12) + cv2.imencode(".png", depth)[1].tobytes()
    return CompressedImage(format="16UC1; compressedDepth png", data=data)


@pytest.mark.parametrize(
    ("topic", "step", "encode"),
    [
        ("depth", 1, lambda depth: image_message(depth, "16UC1")),
        ("depth", 2, lambda depth: image_message(depth / np.float32(1000), "32FC1")),
        ("depth/compressedDepth", 1, png),
    ],
    ids=["millimetres", "coarse metres", "compressedDepth"],
)
def test_every_form_of_depth_gives_the_python_calls_boxes(setup, topic, step, encode):
    rig, detector = setup
    depth = rig.frame.depth[::step, ::step]
    expected = detector(rig.frame.rgb, depth, rig.frame.camera)
    # Not the first pair: a new publisher's first depth may come after its colour.
    stamp = rig.stream(
        encode(depth),
        lambda s: {s - 1, s} <= rig.solids.keys() and s in rig.markers and s in rig.peer.answers,
        topic,
    )
    solids = rig.solids[stamp].detections
    assert [solid.id for solid in solids] == [
        flat.id for flat in rig.peer.answers[stamp].detections
    ]
    assert rig.solids[stamp].header.frame_id == "eye"
    vectors = [(solid.bbox.center.position, solid.bbox.size) for solid in solids]
    boxes = [[getattr(vector, axis) for vector in pair for axis in "xyz"] for pair in vectors]
    np.testing.assert_allclose(boxes, expected.boxes_3d, atol=1e-3)
    wipe, _, caption, *others = rig.markers[stamp]
    assert wipe.action == Marker.DELETEALL and len(others) == 2 * len(solids) - 2
    distance = np.linalg.norm(expected.boxes_3d[0, :3])
    assert caption.text == f"{expected.names[0]} {expected.scores[0]:.2f} {distance:.2f} m"


def test_ids_hold_and_no_marker_lingers(setup):
    rig, _ = setup
    depth, answers = image_message(rig.frame.depth, "16UC1"), rig.peer.answers
    first, second = (
        rig.stream(depth, lambda s: s in rig.solids and s in answers) for _ in range(2)
    )
    assert [one.id for one in answers[first].detections] == [
        one.id for one in answers[second].detections
    ]
    stamp = rig.stream(
        image_message(rig.frame.depth * 0, "16UC1"), lambda s: s in rig.solids and s in rig.markers
    )
    assert not rig.solids[stamp].detections
    assert [marker.action for marker in rig.markers[stamp]] == [Marker.DELETEALL]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (360, {"lag": -1000}, "s from the colour"),
        (
            360,
            {"frame_id": "infrared"},
            "frame 'infrared' and colour in 'eye'; use the aligned topic",
        ),
        (300, {}, "depth is 640x300 and colour 640x360"),
    ],
)
def test_depth_that_does_not_belong_costs_only_the_3d(setup, rows, options, cause):
    rig, _ = setup
    depth = image_message(rig.frame.depth[:rows], "16UC1")
    rig.stream(depth, lambda _: cause in rig.peer.status.message, **options)
    assert rig.stream(depth, rig.peer.answers.get, **options) not in rig.solids


def test_an_uncalibrated_camera_costs_only_the_3d(setup):
    rig, _ = setup
    rig.calibrate(np.zeros(9))
    depth = image_message(rig.frame.depth, "16UC1")
    rig.stream(depth, lambda _: "K is zero" in rig.peer.status.message)
    assert rig.stream(depth, rig.peer.answers.get) not in rig.solids
    rig.calibrate(rig.frame.camera.matrix)
