"""A collected dataset's splits, filters and files, with true masks in place of the model's."""

import errno
import json
from collections import Counter
from pathlib import Path

import pytest
from pycocotools.coco import COCO

from collected import captured, collected, placement
from drone_collector_ros.labelling.refining import refine
from drone_collector_ros.store import review
from drone_collector_ros.store.edits import remove_samples
from drone_collector_ros.store.filter_rates import FILTERS
from roomsight_core.datasets.load import load_dataset
from roomsight_core.types.boxes import mask_box
from roomsight_core.types.errors import InputError

ODD_NAME = "../Café <b>mug</b> [red]"


def test_it_grows_with_fixed_splits_and_holds_out_whole_captures_in_time(tmp_path):
    before = {}
    for number in range(11):
        after = collected(tmp_path, f"capture{number}", ODD_NAME, filters="none")
        assert after.items() >= before.items()
        new = {split for file, split in after.items() if file not in before}
        assert len(new) == (4 if number < 3 else 1)
        before = after
    dataset = load_dataset(tmp_path)
    assert dataset.classes == [ODD_NAME] and not dataset.problems
    trained = {sample.capture for sample in dataset.splits["train"]}
    assert all({s.capture for s in dataset.splits[name]} - trained for name in ("val", "test"))


def test_only_train_is_filtered_and_other_tools_can_read_it(tmp_path):
    collected(tmp_path, "a", "mug")
    files = {name: COCO(tmp_path / f"annotations/{name}.json") for name in ("train", "val", "test")}
    assert {image["filter"] for image in files["train"].imgs.values()} == set(FILTERS)
    assert all((tmp_path / i["untouched_file_name"]).exists() for i in files["train"].imgs.values())
    assert not any("filter" in i for name in ("val", "test") for i in files[name].imgs.values())
    for coco in files.values():
        for each in coco.anns.values():
            assert mask_box(coco.annToMask(each).copy())[:2].tolist() == each["bbox"][:2]
    assert all(sample.depth for sample in load_dataset(tmp_path).splits["train"])


def test_a_second_object_in_one_recording_leaks_no_moment_into_another_split(tmp_path):
    collected(tmp_path, "video-a", "mug", filters="none")
    after = collected(tmp_path, "video-b", "jar", filters="none", count=20)
    for file, split in after.items():
        assert "video-a" in file or split in ("spare", after[file.replace("video-b", "video-a")])


def test_a_full_disk_at_any_write_loses_nothing(tmp_path, monkeypatch):
    first = collected(tmp_path, "a", "mug", count=10)
    captured(tmp_path, "b", "jar", count=10)
    replace_file, failures = Path.replace, 0
    for allowed in range(100):
        writes = iter(range(allowed))

        def filling(path, target, writes=writes):
            if next(writes, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")
            return replace_file(path, target)

        monkeypatch.setattr(Path, "replace", filling)
        try:
            refine(tmp_path, None)
            break
        except OSError:
            failures += 1
        monkeypatch.undo()
        assert placement(tmp_path).items() >= first.items()
        assert all(s.usable for split in load_dataset(tmp_path).splits.values() for s in split)
    assert failures > 5
    after = placement(tmp_path)
    assert Counter(after.values()) == Counter([*first.values()] * 2)


def test_a_users_edits_outlast_the_next_capture(tmp_path):
    collected(tmp_path, "a", "mug")
    path = tmp_path / "annotations/val.json"
    content = json.loads(path.read_text())
    content["annotations"][0] |= {"bbox": [1, 2, 30, 40], "note": "mine"}
    path.write_text(json.dumps(content))
    collected(tmp_path, "b", "MUG")
    assert json.loads(path.read_text())["annotations"][0] == content["annotations"][0]
    assert load_dataset(tmp_path).classes == ["mug"]


def test_deleting_a_sample_takes_its_filtered_picture_and_no_other(tmp_path):
    before = collected(tmp_path, "a", "mug")
    captured(tmp_path, "b", "jar", count=2)
    pending, *_, oldest = review.samples(tmp_path)
    for sample in (pending, oldest):
        remove_samples(tmp_path, [sample.file])
        assert not list(tmp_path.glob(sample.file.replace(".jpg", "*")))
    assert len(placement(tmp_path)) == len(before) - 2
    assert load_dataset(tmp_path).problems == [f"{tmp_path}: 1 frames wait for `roomsight refine`"]
    with pytest.raises(InputError):
        review.picture_path(tmp_path, "images/../annotations/train.json")
