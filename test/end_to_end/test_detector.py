import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import roomsight
from commands import refusal, run, run_json
from roomsight_core.io.images import read_image
from roomsight_core.io.video import DEFAULT_FPS, read_video, write_video
from roomsight_core.types.boxes import box_iou


@pytest.fixture(scope="module")
def detector(model):
    return roomsight.Detector(model)


def assert_same_objects(found, expected, least_iou=0.7):
    best = expected[0]
    assert (
        box_iou(best.boxes, found.boxes)[0] * (np.array(found.names) == best.names[0])
    ).max() > least_iou


@pytest.mark.parametrize("scale", [0.75, 2, 3])
def test_boxes_are_in_the_source_pixels(detector, photo, scale):
    found = detector(cv2.resize(photo, None, fx=scale, fy=scale))
    assert_same_objects(found.with_boxes(found.boxes / scale), detector(photo))


def test_a_portrait_frame(detector, photo):
    found = detector(np.pad(photo, [(300, 20), (0, 0), (0, 0)]))
    assert_same_objects(found.with_boxes(found.boxes - [0, 300, 0, 300]), detector(photo))


@pytest.fixture(scope="module")
def unfiltered(model):
    return roomsight.Detector(model, threshold=0)


@given(st.sampled_from([1, 7, 500]), st.sampled_from([1, 33, 900]), st.integers(0, 9))
def test_any_shape_gives_sorted_boxes_inside_the_frame(unfiltered, height, width, seed):
    found = unfiltered(np.random.default_rng(seed).integers(0, 255, (height, width, 3), np.uint8))
    assert len(found) <= 100
    assert (np.diff(found.scores) <= 0).all()
    assert (found.boxes >= 0).all() and (found.boxes <= np.array([width, height] * 2) + 1e-3).all()
    assert (found.boxes[:, 2:] > found.boxes[:, :2]).all()


def test_a_result_outlives_the_next_call(detector, photo):
    first = detector(photo)
    before = first.to_json()
    assert not detector(np.zeros_like(photo))
    assert first.to_json() == before


@pytest.mark.parametrize("image", [np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3)), None])
def test_anything_but_rgb_is_refused(detector, image):
    with pytest.raises(roomsight.InputError, match="uint8 RGB"):
        detector(image)


def test_running_a_model_imports_no_torch(model, rooms):
    program = (
        "import sys; sys.modules.update(torch=None, onnx=None, onnxruntime=None, rclpy=None);"
        "from roomsight.cli import main; main()"
    )
    for arguments in (["detect", model, rooms / "val"], ["eval", model, rooms]):
        subprocess.run([sys.executable, "-c", program, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("model.json", lambda text: text[:40], "not a valid model card"),
        ("model.json", lambda text: text.replace(b'version": 1', b'version": 99'), "upgrade"),
        ("*.onnx", lambda data: data[:5000], "damaged"),
    ],
)
def test_a_damaged_model_is_named(model, rooms, tmp_path, file, damage, cause):
    for path in shutil.copytree(model, tmp_path / "copy").glob(file):
        path.write_bytes(damage(path.read_bytes()))
    assert cause in refusal("detect", tmp_path / "copy", rooms / "val")


def test_detect_on_a_folder_equals_the_python_call(model, detector, rooms, tmp_path):
    folder = shutil.copytree(rooms / "val", tmp_path / "in")
    (folder / "[red]broken.jpg").write_text("not a picture")
    done = run("detect", model, folder, "--out", tmp_path / "out", "--json")
    assert "[red]broken.jpg" in done.stderr
    result, paths = json.loads(done.stdout), sorted(folder.glob("0*.jpg"))
    assert result["ms_per_frame"] > 0
    assert result["frames"] == [
        {"source": str(path), "detections": detector(read_image(path)).to_json()} for path in paths
    ]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [p.name for p in paths]
    assert "among the originals" in refusal(
        "detect", model, paths[0], "--out", folder, "--overwrite"
    )
    assert "--overwrite" in refusal("detect", model, folder, "--out", tmp_path / "out")


def test_detect_on_a_video_writes_a_video(model, photo, tmp_path):
    write_video([photo] * 5, tmp_path / "in.mp4", DEFAULT_FPS)
    result = run_json("detect", model, tmp_path / "in.mp4", "--out", tmp_path / "out.mp4")
    assert [bool(frame["detections"]) for frame in result["frames"]] == [True] * 5
    assert [frame.rgb.shape for frame in read_video(tmp_path / "out.mp4")] == [photo.shape] * 5


K = np.array([[500, 0, 319.5], [0, 500, 179.5], [0, 0, 1]])


def test_the_detector_gives_3d_only_with_a_calibrated_camera(model, photo):
    detector, depth = roomsight.Detector(model), np.full((360, 640), 3.0, np.float32)
    found = detector(photo, depth, K)
    assert found.boxes_3d[:, 2].tolist() == [3] * len(found)
    assert found[1:].boxes_3d.shape == (len(found) - 1, 6)
    assert detector(photo * 0, depth, K).boxes_3d.shape == (0, 6)
    assert detector(photo, depth).boxes_3d is detector(photo, depth, K * 0).boxes_3d is None
    with pytest.raises(roomsight.InputError, match="not aligned"):
        detector(photo, depth.T, K)
