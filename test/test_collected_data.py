"""A collected dataset's splits, filters and files, with true masks in place of the model's."""

import errno
import json
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO

from commands import refusal, run_json
from drone_collector_ros.filter_rates import FILTERS, parse_rates, rotation
from drone_collector_ros.labelling.filters import filtered
from drone_collector_ros.labelling.refining import refine
from drone_collector_ros.store import review
from drone_collector_ros.store.collection import create, editing
from drone_collector_ros.store.journal import Journal, Sighted
from drone_collector_ros.store.splits import GAP, stretches
from dunet_ros.fast_recipe import FastRecipe
from roomsight_core.boxes import mask_box
from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.masks import encode_mask
from roomsight_core.detections import Detections
from roomsight_core.errors import InputError
from roomsight_core.frame import Frame
from roomsight_core.inference.input_size import InputSize
from roomsight_core.scoring.scores import score
from roomsight_core.training.examples import load_examples
from roomsight_core.training.pipeline import _closed
from roomsight_core.training.recipe import TrainingData

ODD_NAME = "../Café <b>mug</b> [red]"


def red_patch(seconds=0.0):
    rgb, mask = np.full((96, 128, 3), (30, 90, 140), np.uint8), np.zeros((96, 128), np.uint8)
    mask[30:60, 20:44] = 1
    rgb[mask > 0] = 200, 20, 20
    truth = Detections(mask_box(mask), [1], ["x"])
    return Frame(
        rgb, truth=truth, masks=[mask], depth=1000 + 500 * mask.astype("u2"), seconds=seconds
    )


def captured(root, capture, name, count=24, filters=""):
    create(root)
    with closing(Journal(root, capture)) as journal:
        for index, chosen in zip(range(count), rotation(parse_rates(filters)), strict=False):
            frame = red_patch(index / 2)
            seen = Sighted(target=0, name=name, box=[0, 0, 9, 9], status="tracking")
            seen.segmentation = encode_mask(frame.masks[0])
            journal.add(frame, index, chosen, [seen])


def collected(root, *arguments, **options):
    captured(root, *arguments, **options)
    refine(root, None)
    return placement(root)


def placement(root):
    with editing(root) as collection:
        return {image["file_name"]: split for split, image, _ in collection.samples()}


@given(st.lists(st.floats(0.03, 3), min_size=1, max_size=300))
def test_frames_of_two_splits_are_never_within_the_gap(steps):
    times = np.cumsum(steps)
    splits = np.array(stretches(times))
    assert len(splits) == len(times) and "train" in splits
    for name in ("val", "test"):
        others = times[(splits != name) & (splits != "spare")]
        assert np.abs(times[splits == name][:, None] - others).min(initial=GAP) > GAP - 1e-3


def test_stretches_have_the_papers_shares():
    counts = Counter(stretches(np.arange(206) / 2))
    assert [counts[name] for name in ("train", "val", "test")] == pytest.approx(
        [150, 30, 20], abs=3
    )


@given(st.lists(st.integers(0, 5), min_size=7, max_size=7).filter(any))
def test_each_filter_comes_at_its_rate(rates):
    text = ",".join(f"{name}={rate}" for name, rate in zip(FILTERS, rates, strict=True))
    counts = Counter(islice(rotation(parse_rates(text)), 10 * sum(rates)))
    assert [counts[name] for name in FILTERS] == pytest.approx([10 * r for r in rates], abs=1)


@pytest.mark.parametrize("text", ["blur", "flip=-1", "flip=x", "flip=nan"])
def test_bad_rates_are_refused(text):
    with pytest.raises(InputError, match=text[:4]):
        parse_rates(text)


@pytest.mark.parametrize("name", FILTERS)
def test_a_filter_changes_the_picture_and_keeps_box_and_depth_on_the_object(name):
    frame = red_patch()
    result = filtered(np.random.default_rng(0), name, frame)
    assert np.abs(result.rgb.astype(int) - frame.rgb).mean() > 1
    np.testing.assert_array_equal(
        result.truth.boxes[0], mask_box((result.depth == 1500).view("u1"))
    )
    red, _, blue = result.rgb[result.masks[0] > 0].mean(0)
    assert red > 3 * blue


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
        review.delete(tmp_path, sample.file)
        assert not list(tmp_path.glob(sample.file.replace(".jpg", "*")))
    assert len(placement(tmp_path)) == len(before) - 2
    assert load_dataset(tmp_path).problems == [f"{tmp_path}: 1 frames wait for `roomsight refine`"]
    with pytest.raises(InputError):
        review.picture_path(tmp_path, "images/../annotations/train.json")


def test_a_newer_format_and_a_strangers_folder_are_refused(tmp_path):
    collected(tmp_path / "new", "a", "mug")
    for path in tmp_path.glob("new/annotations/*"):
        path.write_text(path.read_text().replace('_version": 1', '_version": 2'))
    for command in (["dataset", "info"], ["refine"]):
        assert "upgrade roomsight" in refusal(*command, tmp_path / "new")
    with pytest.raises(InputError, match="holds something else"):
        create(tmp_path)


def test_a_score_from_the_same_capture_is_marked(tmp_path, model, rooms):
    collected(tmp_path, "a", "tea tin")
    assert run_json("eval", model, tmp_path)["same_capture"] is True
    assert run_json("eval", model, rooms)["same_capture"] is False


def test_an_object_that_may_stand_unlabelled_is_no_false_alarm():
    truth = Detections([0, 0, 10, 10], [1], ["mug"], exhaustive=frozenset(["mug"]))
    boxes = [[50, 50, 60, 60], [0, 0, 10, 10], [70, 70, 80, 80]]
    found = Detections(boxes, [0.9] * 3, ["jar", "jar", "mug"])
    assert score([truth], [found]).counts(0.5).fp == 2
    assert score([replace(truth, exhaustive=None)], [found]).counts(0.5).fp == 3


def test_no_recipe_teaches_another_captures_surroundings_as_background(tmp_path, monkeypatch):
    collected(tmp_path, "a", "mug", filters="none")
    examples = load_examples(load_dataset(tmp_path).splits["train"], 128)
    for example in _closed(examples[:3], ["mug", "jar"], 0):
        assert (np.abs(example.frame.rgb - np.array([30, 90, 140])).max(2) < 8).mean() < 0.05
        assert example.frame.rgb[45, 32, 0] > 150

    # DUNet's `fast` keeps the surroundings, and leaves the other class's scores alone on them.
    recipe = FastRecipe("dunet", "fast", {})
    recipe.prepare(
        TrainingData(["mug", "jar"], examples, []), InputSize(long_side=128, multiple=64), 0
    )
    predict, outputs = recipe.network.predict, []

    def watched(images):
        outputs.extend(predict(images))
        outputs[1].retain_grad()
        return outputs

    monkeypatch.setattr(recipe.network, "predict", watched)
    recipe.losses(np.random.default_rng(0), torch.device("cpu"))["class"].backward()
    mug, jar = (outputs[1].grad == 0).float().mean((0, 2))
    assert mug < 0.1 and 0.2 < jar < 0.8
