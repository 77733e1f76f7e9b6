import json

import numpy as np
import pytest
import timm
import torch

import roomsight
from commands import run_json
from roomsight.registry import recipe_for
from roomsight_core.datasets.examples import TrainingData, load_examples
from roomsight_core.datasets.load import load_dataset
from roomsight_core.export.graphs import Eager, export
from roomsight_core.inference.runtimes import OpenVino
from roomsight_core.pretrained.backbones import Transformer
from roomsight_core.training.job import MODEL_FILES, Job, parse_changes


def test_depth_helps_and_the_model_works_without_it(dgp_model, rooms):
    with_depth, without = (
        run_json("eval", dgp_model, rooms, flag) for flag in ("--depth", "--no-depth")
    )
    assert with_depth["map50"] > without["map50"] + 0.05
    assert min(with_depth["map50"], without["map50"]) > 0.3


def test_the_priors_are_stored_and_drawn(dgp_model):
    assert {path.name for path in dgp_model.iterdir()} == MODEL_FILES
    card = json.loads((dgp_model / "model.json").read_text())
    assert list(card["priors"]["classes"]) == card["classes"]
    for prior in card["priors"]["classes"].values():
        assert len(prior["hull"]) > 3 and 2 < prior["depth_limit"] < 6


@pytest.mark.parametrize("shape", [(90, 160), (700, 300)])
def test_any_frame_shape_with_depth_full_of_holes(dgp_model, shape):
    detector = roomsight.Detector(dgp_model, threshold=0)
    rgb, holes = np.zeros((*shape, 3), np.uint8), np.full((shape[0] // 2, shape[1] // 2), np.nan)
    assert detector(rgb, holes).to_json() == detector(rgb).to_json() != []


def test_a_vit_backbone_computes_what_timm_does():
    model = timm.create_model("test_vit", img_size=384).eval()
    backbone, images = (
        Transformer(model),
        torch.randint(0, 255, (1, 384, 384, 3), dtype=torch.uint8),
    )
    with torch.no_grad():
        expected = model.forward_features(backbone.normalised(images))[0, 1:]
        last_block = backbone(images)[0, backbone.channels // 2 :].flatten(1).T
    torch.testing.assert_close(last_block, expected, atol=0.01, rtol=0.01)


@pytest.mark.parametrize(("preset", "name"), [("vgg16", "vgg11"), ("resnet101", "resnet18")])
def test_a_paper_preset_learns_and_exports(rooms, backbone, tmp_path, preset, name):
    small = ["long_side=192", "roi_batch=16", "test_proposals=300,10", "learning_rate=0.0003"]
    settings = [option.removeprefix("--set=") for option in backbone(name)] + small
    recipe = recipe_for(Job("dgp-faster", preset, rooms, tmp_path, changes=parse_changes(settings)))
    dataset, size = load_dataset(rooms, ["val"]), recipe.choose_input_size(None, 0)
    examples = load_examples(dataset.usable("val"), 192, depth=True)
    recipe.prepare(TrainingData(dataset.classes, examples, []), size, 0)
    (optimizer,), losses = recipe.optimizers(), []
    for _ in range(6):
        torch.manual_seed(0)
        loss = sum(recipe.losses(np.random.default_rng(0), torch.device("cpu"), 0).values())
        loss.backward()
        torch.nn.utils.clip_grad_norm_(recipe.network.parameters(), 10)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    assert losses[-1] < losses[0]

    inputs = size.inputs(examples[0].frame)
    export(recipe.network, inputs, tmp_path / "float.onnx")
    results = OpenVino(tmp_path / "float.onnx", 2)(inputs), Eager(recipe.network)(inputs)
    for got, expected in zip(*results, strict=True):
        np.testing.assert_allclose(got[0], expected[0], atol=0.01)
