import json

import numpy as np
import pytest

import roomsight
from collected import captured, collected, red_patch
from drone_collector_ros.store import edits
from roomsight_core.types.ground_truth import Annotation


def contents(root):
    """Every frame's labels and split, and the pictures outside the trash."""
    frames = roomsight.dataset_catalogue(root).frames
    labels = {
        each.file: (each.split, sorted((a.name, a.box) for a in each.labels)) for each in frames
    }
    return labels, sorted(path.name for path in root.glob("images/*/*"))


def names(root):
    return sorted(roomsight.dataset_catalogue(root).coverage)


@pytest.fixture
def root(tmp_path):
    collected(tmp_path, "a", "mug", 8)
    collected(tmp_path, "b", "jar", 4, "none")
    captured(tmp_path, "c", "mug", 2)
    return tmp_path


def test_rename_merge_and_remove_reach_frames_that_wait_too(root):
    assert roomsight.dataset_rename(root, "MUG", "cup").count == 10
    assert names(root) == ["cup", "jar"]
    roomsight.dataset_rename(root, "c", "Jar")
    assert roomsight.dataset_remove(root, "jar").count == 6
    assert names(root) == roomsight.dataset_info(root).classes == ["cup"]
    with pytest.raises(roomsight.InputError, match="its objects are cup"):
        roomsight.dataset_remove(root, "jar")


def filled(rgb, box):
    mask, (x1, y1, x2, y2) = np.zeros(rgb.shape[:2], np.uint8), box.astype(int)
    mask[y1:y2, x1:x2] = 1
    return mask


@pytest.mark.parametrize("seed", range(8))
def test_any_run_of_edits_is_undone_step_by_step(root, seed):
    rng, before = np.random.default_rng(seed), []
    for step in range(5):
        frames = [each for each in roomsight.dataset_catalogue(root).frames if each.labels]
        if not frames:
            break
        frame = frames[rng.integers(len(frames))]
        name, kind = frame.labels[0].name, rng.integers(5)
        before.append(contents(root))
        if kind == 0:
            roomsight.dataset_rename(root, name, f"thing {step}")
        elif kind == 1:
            roomsight.dataset_remove(root, rng.choice([name, frame.labels[0].capture]))
        elif kind == 2 or frame.split == "not refined":
            roomsight.dataset_remove_frames(root, [frame.file])
        else:
            boxes = np.array([[50 + step, 10, 90, 40], [5, 5, 30, 30 + step]])
            edits.relabel(root, frame.file, [Annotation(box, name) for box in boxes], filled)
        assert contents(root) != before[-1]
    while before:
        roomsight.dataset_undo(root)
        assert contents(root) == before.pop()
    with pytest.raises(roomsight.InputError, match="no edit to undo"):
        roomsight.dataset_undo(root)


def test_a_rejection_follows_a_rename_and_can_be_undone(root):
    wrong = roomsight.Detections(np.array([60, 10, 90, 40]), [0.9], ["mug"])
    roomsight.reject(root, red_patch().rgb, wrong)

    def rejected():
        return [
            json.loads(path.read_text())["categories"][0]["name"]
            for path in root.glob("rejected/*.json")
        ]

    roomsight.dataset_rename(root, "mug", "cup")
    assert rejected() == ["cup"]
    roomsight.dataset_undo(root)
    assert rejected() == ["mug"]
    roomsight.dataset_undo(root)
    assert not rejected()
