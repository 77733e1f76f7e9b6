"""`teach` on the real backbone: from two views of each object to another room."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

import roomsight
from commands import refusal, run, run_json
from instance_detector_ros.features import Features
from roomsight_core.datasets.writing import write_split
from roomsight_core.io.images import write_image
from roomsight_core.scene import captures
from roomsight_core.scene.room import furnish, products
from roomsight_core.types.boxes import box_iou, to_xywh

THINGS = products(2)
NAMES = [thing.name for thing in THINGS]


def views(thing, seed, count, laps=0.3):
    room = furnish(np.random.default_rng(seed), [thing], look_alikes=0)
    return list(captures.orbit(room, thing.name, count, laps))


@pytest.fixture(scope="module")
def taught(sam_weights, tmp_path_factory):
    root = tmp_path_factory.mktemp("taught")
    frames = [frame for thing in THINGS for frame in views(thing, 1, 2)]
    write_split(frames, NAMES, root / "objects/train")
    done = run("teach", root / "objects", "--out", root / "model")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("There is no independent test data")
    return root / "objects", root / "model"


@pytest.fixture(scope="module")
def elsewhere():
    return [views(thing, 7, 2)[1] for thing in THINGS]


def test_each_object_is_found_once_in_another_room_with_its_mask(taught, elsewhere):
    detector = roomsight.Detector(taught[1])
    for frame in elsewhere:
        found = detector(frame.rgb, frame.depth, frame.camera)
        assert found.names == frame.truth.names
        assert box_iou(found.boxes, frame.truth.boxes)[0, 0] > 0.7
        assert found.masks[0].mean() > 0.5 and np.isfinite(found.boxes_3d).all()


def test_depth_rules_out_a_thing_of_the_wrong_size(taught, elsewhere):
    frame = elsewhere[0]
    assert not roomsight.Detector(taught[1])(frame.rgb, 4 * frame.depth, frame.camera)


def test_it_runs_without_torch_and_counts_false_detections(taught, elsewhere, tmp_path):
    write_image(tmp_path / "a.png", elsewhere[0].rgb)
    write_image(tmp_path / "b.png", np.full((480, 640, 3), 120, np.uint8))
    program = f"""import sys; sys.modules["torch"] = None
import roomsight
result = roomsight.evaluate({str(taught[1])!r}, empty={str(tmp_path)!r})
print(result.false_detections.per_100_frames)"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["50.0"], done.stderr


def test_teaching_again_redoes_only_what_changed_and_heeds_a_rejection(
    taught, elsewhere, tmp_path, monkeypatch
):
    dataset, model = (shutil.copytree(each, tmp_path / each.name) for each in taught)
    detector, frame = roomsight.Detector(model), elsewhere[0]
    before = detector(frame.rgb)
    roomsight.reject(dataset, frame.rgb, before[0])
    patches, measure = [], Features.__call__

    def counted(self, images):
        patches.append(np.prod((features := measure(self, images)).shape[:3]))
        return features

    monkeypatch.setattr(Features, "__call__", counted)
    assert roomsight.teach(dataset, model).classes == NAMES
    assert 0 < sum(patches) < 5000  # One object's views alone have over 10,000.
    detector = roomsight.Detector(model, threshold=0.01)
    after = detector(frame.rgb)
    assert after[after.names == NAMES[0]].scores.max(initial=0) < before.scores[0] - 0.1
    assert detector(elsewhere[1].rgb).above(0.5).names == NAMES[1:]


def test_teach_replaces_nothing_but_its_own_model(taught, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "other than a taught model" in refusal("teach", taught[0], "--out", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_one_box_on_one_photo_labels_photos_of_other_places(sam_weights, tmp_path):
    frames = [views(THINGS[1], seed, 1)[0] for seed in (3, 4, 5)]
    for number, frame in enumerate(frames):
        write_image(tmp_path / f"photos/{number}.jpg", frame.rgb)
    box = ",".join(map(str, to_xywh(frames[0].truth.boxes)[0]))
    options = "--out", tmp_path / "objects", "--box", box, "--name", "tin"
    rows = run_json("label", tmp_path / "photos", *options)["frames"]
    for row, frame in zip(rows, frames, strict=True):
        assert box_iou(np.array([row["box"]]), frame.truth.boxes)[0, 0] > 0.8
