import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from dunet_ros.fast_loss import aligned_losses
from dunet_ros.fast_network import FastDUNet
from dunet_ros.fast_recipe import FastRecipe
from dunet_ros.paper_network import PaperDUNet
from dunet_ros.paper_recipe import PaperRecipe
from roomsight_core.datasets.examples import Example
from roomsight_core.inference.input_size import InputSize
from roomsight_core.types.frame import Frame
from synthetic import white_box_data

CPU = torch.device("cpu")


def test_the_paper_preset_has_the_authors_size():
    network = PaperDUNet(10).eval()
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        boxes, scores = network(torch.zeros(1, 320, 320, 3, dtype=torch.uint8))
    assert (boxes.shape, scores.shape) == ((51_000, 4), (51_000, 10))
    assert sum(weight.numel() for weight in network.parameters()) == pytest.approx(5.6e6, rel=0.05)
    assert counter.get_total_flops() / 2 == pytest.approx(13.5e9, rel=0.05)


@pytest.mark.slow
def test_the_paper_loss_falls_on_one_batch():
    torch.manual_seed(0)
    data = white_box_data()
    data.backgrounds.append(Example(Frame(np.zeros((50, 50, 3), np.uint8))))
    recipe = PaperRecipe("dunet", "paper", {})
    recipe.prepare(data, InputSize(long_side=320, stretch=True), 0)
    (optimizer,), losses = recipe.optimizers(), []
    for _ in range(5):
        torch.manual_seed(1)
        loss = sum(recipe.losses(np.random.default_rng(3), CPU, 0).values())
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    assert losses[-1] < 0.8 * losses[0]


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
