import numpy as np
import pytest
import torch

import roomsight
from collected import collected
from dunet_ros.fast_loss import unknown_logits
from dunet_ros.fast_recipe import FastRecipe
from roomsight_core.datasets.class_map import ClassMap, parse_classes
from roomsight_core.datasets.examples import TrainingData, load_examples
from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.sources import sample_frame
from roomsight_core.datasets.writing import write_split
from roomsight_core.inference.input_size import InputSize
from roomsight_core.io.bags.reading import Bag
from roomsight_core.training.pipeline import with_closed_labels


@pytest.mark.slow
def test_no_recipe_teaches_another_captures_surroundings_as_background(tmp_path, monkeypatch):
    collected(tmp_path, "a", "mug", filters="none")
    examples = load_examples(load_dataset(tmp_path).splits["train"], 128)
    for example in with_closed_labels(examples[:3], ["mug", "jar"], 0):
        assert (np.abs(example.frame.rgb - np.array([30, 90, 140])).max(2) < 8).mean() < 0.05
        assert example.frame.rgb[45, 32, 0] > 150

    # DUNet's `fast` keeps the surroundings, and leaves the other class's best box in them alone.
    torch.manual_seed(0)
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
    recipe.losses(np.random.default_rng(0), torch.device("cpu"), 0)["class"].backward()
    mug, jar = (outputs[1].grad == 0).float().mean((0, 2))
    assert mug < 0.01 and 0.03 < jar < 0.2


def test_only_the_best_box_of_a_class_that_was_not_drawn_is_left_out_of_the_loss():
    cells = torch.tensor([[5.0, 15, 25, 35, 45], [5] * 5, [10] * 5])
    boxes = torch.cat([cells[:2] - 12, cells[:2] + 12])[None]
    logits = torch.tensor([[[0.0, 0, 0, 0, 0], [3, 0, 0, 1, 9]]])
    photo, undrawn = torch.tensor([[[0.0, 0, 40, 10]]]), torch.tensor([[[0.0, 1]]])
    unknown = unknown_logits(boxes, logits, cells, photo, undrawn)
    assert unknown[0].int().tolist() == [[0, 0, 0, 0, 0], [1, 1, 0, 0, 0]]


def test_choosing_one_class_does_not_make_the_others_frames_its_background(tmp_path):
    collected(tmp_path, "a", "mug", filters="none")
    collected(tmp_path, "b", "kettle", filters="none")
    samples = load_dataset(tmp_path, class_map=parse_classes("mug")).splits["train"]
    examples = load_examples(samples, 128)
    assert {example.truth.exhaustive for example in examples} == {frozenset(["mug"]), frozenset()}
    assert all(example.truth.names for example in with_closed_labels(examples, ["mug"], 0))


def test_partial_labels_survive_a_bag_a_class_map_and_a_copy(tmp_path):
    collected(tmp_path / "objects", "a", "mug", filters="none")
    collected(tmp_path / "objects", "b", "kettle", filters="none")
    samples = load_dataset(tmp_path / "objects").splits["test"]
    wanted = [sample.truth.exhaustive for sample in samples]
    roomsight.make_bag(tmp_path / "objects", tmp_path / "a.mcap")
    truths = list(Bag(tmp_path / "a.mcap").truth().values())
    assert [truth.exhaustive for truth in truths] == wanted
    write_split(map(sample_frame, samples), ["mug", "kettle"], tmp_path / "copy/test")
    assert [
        sample.truth.exhaustive for sample in load_dataset(tmp_path / "copy").splits["test"]
    ] == wanted
    for groups, exhaustive in [({"cup": ["mug"]}, {"cup"}), ({"pot": ["mug", "kettle"]}, set())]:
        assert ClassMap(groups).apply(truths[0], {"mug", "kettle"}).exhaustive == exhaustive
