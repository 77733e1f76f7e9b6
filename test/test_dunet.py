import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.utils.flop_counter import FlopCounterMode

from dunet_ros.fast_loss import aligned_losses
from dunet_ros.fast_network import FastDUNet
from dunet_ros.fast_recipe import FastRecipe
from dunet_ros.paper_network import PaperDUNet
from dunet_ros.paper_recipe import PaperRecipe
from roomsight_core.detections import Detections
from roomsight_core.frame import Frame
from roomsight_core.inference.input_size import InputSize
from roomsight_core.inference.runtimes import OnnxRuntime, OpenVino
from roomsight_core.training.collage import Collages
from roomsight_core.training.examples import Example
from roomsight_core.training.export import Eager, export
from roomsight_core.training.muon import orthogonalised
from roomsight_core.training.recipe import TrainingData

CPU = torch.device("cpu")


def white_box_data():
    rgb = np.zeros((240, 320, 3), np.uint8)
    rgb[100:160, 120:210] = 255
    return TrainingData(
        ["box"], [Example(Frame(rgb, "", Detections([120, 100, 210, 160], [1], ["box"])))], []
    )


def test_the_paper_preset_has_the_authors_size():
    network = PaperDUNet(10).eval()
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        boxes, scores = network(torch.zeros(1, 320, 320, 3, dtype=torch.uint8))
    assert (boxes.shape, scores.shape) == ((51_000, 4), (51_000, 10))
    assert sum(weight.numel() for weight in network.parameters()) == pytest.approx(5.6e6, rel=0.05)
    assert counter.get_total_flops() / 2 == pytest.approx(13.5e9, rel=0.05)


def test_the_paper_loss_falls_on_one_batch():
    torch.manual_seed(0)
    data = white_box_data()
    data.backgrounds.append(Example(Frame(np.zeros((50, 50, 3), np.uint8))))
    recipe = PaperRecipe("dunet", "paper", {})
    recipe.prepare(data, InputSize(long_side=320, stretch=True), 0)
    (optimizer,), losses = recipe.optimizers(), []
    for _ in range(5):
        torch.manual_seed(1)
        loss = sum(recipe.losses(np.random.default_rng(3), CPU).values())
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    assert losses[-1] < 0.8 * losses[0]


@pytest.mark.parametrize(
    ("network", "shapes"),
    [(FastDUNet, [(192, 320), (320, 256)]), (PaperDUNet, [(320, 320)])],
)
def test_both_runtimes_give_what_torch_gives(tmp_path, network, shapes):
    torch.manual_seed(0)
    network, path = network(2), tmp_path / "float.onnx"
    images = [np.random.default_rng(0).integers(0, 255, (1, *s, 3), np.uint8) for s in shapes]
    with torch.no_grad():
        for module in network.modules():
            module.momentum = 1.0
        network(torch.from_numpy(images[0]))  # gives batch norm its statistics
    export(network, {"image": images[0]}, path)
    for runtime in (OpenVino(path, 0), OnnxRuntime(path, "CPUExecutionProvider")):
        for image in images:
            for got, expected in zip(
                runtime({"image": image}), Eager(network)({"image": image}), strict=True
            ):
                np.testing.assert_allclose(got, expected, atol=1e-3 * np.abs(expected).max())


@pytest.mark.parametrize(
    ("object_side", "image_side", "input_side"),
    [(200, 640, 320), (14, 640, 640), (40, 1280, 640), (10, 4000, 1280), (4, 100, 320)],
)
def test_the_input_size_follows_the_boxes(object_side, image_side, input_side):
    fractions = np.full((9, 2), object_side / image_side)
    assert (
        FastRecipe("dunet", "fast", {}).choose_input_size(fractions, image_side).long_side
        == input_side
    )


@pytest.mark.parametrize(("label", "teaches"), [(0, True), (-1, False)])
def test_an_object_smaller_than_a_cell_is_still_assigned(label, teaches):
    outputs = FastDUNet(1).predict(torch.zeros(1, 128, 128, 3, dtype=torch.uint8))
    terms = aligned_losses(*outputs, torch.tensor([[[30.0, 30, 35, 35, label]]]))
    assert (terms["box"].item() > 0) == teaches


def test_a_box_that_has_shrunk_to_nothing_leaves_the_loss_finite():
    boxes, logits, cells = FastDUNet(1).predict(torch.zeros(1, 128, 128, 3, dtype=torch.uint8))
    boxes[..., -1] = 64
    terms = aligned_losses(boxes, logits, cells, torch.tensor([[[30.0, 30, 50, 50, 0], [-1] * 5]]))
    assert all(term.isfinite() for term in terms.values())


@pytest.fixture(scope="module")
def collages():
    collages = Collages(white_box_data(), long_side=320, seed=0)
    collages.clutter = [Example(Frame(np.zeros((300, 300, 3), np.uint8)))]
    collages.decoys = [np.zeros((96, 96, 3), np.uint8)]
    return collages


@given(st.integers(0, 10**6))
def test_collage_boxes_stay_on_their_objects(collages, seed):
    canvas = np.empty((192, 192, 3), np.uint8)
    rng, again = np.random.default_rng(seed), np.empty_like(canvas)
    rows = collages.draw(rng, canvas, 90)
    for picture, labels in ((canvas, rows), (again, collages.vary(rng, canvas, rows, again))):
        for x1, y1, x2, y2, _ in labels[labels[:, 4] >= 0].round().astype(int):
            assert (picture[y1:y2, x1:x2, 1] > picture[..., 1].max() / 2).mean() > 0.85


def test_muon_evens_out_singular_values():
    torch.manual_seed(0)
    uneven = torch.randn(3, 40, 16) * torch.logspace(0, -1.3, 16)
    values = torch.linalg.svdvals(orthogonalised(uneven))
    assert values.min() > 0.6 and values.max() < 1.25
