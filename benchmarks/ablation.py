"""Add the paper's priors one at a time to a tuned ResNet-18, and score each on test.

With no dataset, the rendered small objects are used. The depth limit needs a dataset with depth.
Networks are scored in torch, so that quantising plays no part.
"""

from __future__ import annotations

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from torch import nn

from gp_detector_ros import heads
from gp_detector_ros.fast_recipe import FastRecipe
from gp_detector_ros.network import FasterRcnn
from gp_detector_ros.paper_recipe import PaperRecipe
from gp_detector_ros.views import Views
from roomsight_core.datasets.examples import TrainingData, load_examples
from roomsight_core.datasets.load import load_dataset
from roomsight_core.export.deploying import detect_all
from roomsight_core.export.graphs import Eager
from roomsight_core.inference.graph_model import GraphCard
from roomsight_core.pretrained.device import training_device
from roomsight_core.scoring.scores import score
from roomsight_core.training.budget import Budget
from roomsight_core.training.checkpoint import Checkpoint
from roomsight_core.training.distributed import ProcessGroup
from roomsight_core.training.loop import fit
from roomsight_core.training.pipeline import with_closed_labels
from roomsight_core.utils.process import keep_memory
from side_by_side.data import render_small_objects

PARTS, SEEDS = ["anchors", "hull", "depth_limit"], range(3)
SETTINGS = {
    "backbone": "resnet18.a1_in1k",
    "long_side": 640,
    "train_proposals": (2000, 300),
    "test_proposals": (2000, 100),
    "learning_rate": 3e-4,
    "decay_at": 0.4,
}


class TunedResnet(PaperRecipe):
    """The paper's tuned backbone, with `fast`'s head and optimiser, which suit a CPU."""

    optimizers, rate = FastRecipe.optimizers, FastRecipe.rate

    def build(self) -> FasterRcnn:
        self.views = Views(self.data.classes, self.input_size, None, True)
        stride, narrow = self.backbone.stride, nn.Conv2d(self.backbone.channels, heads.WIDTH, 1)
        self.backbone = nn.Sequential(self.backbone, narrow, nn.GroupNorm(8, heads.WIDTH))
        return FasterRcnn(
            self.backbone,
            None,
            self.proposal_network(heads.WIDTH, stride),
            heads.LightHead(stride, len(self.data.classes)),
            *self.settings.test_proposals,
        )


def trial(data: Path, steps: int, threads: int, run: tuple[int, int]) -> list[float | None]:
    """`run` is the number of parts, and the seed."""
    torch.set_num_threads(threads)
    (count, seed), dataset = run, load_dataset(data)
    switches = {part: index < count for index, part in enumerate(PARTS)}
    recipe = TunedResnet("gp-faster", "fast", SETTINGS | switches)
    size = recipe.choose_input_size(np.empty((0, 2)), 0)
    train, test = (
        load_examples(dataset.usable(split), size.long_side, recipe.needs_depth)
        for split in ("train", "test")
    )
    torch.manual_seed(seed)
    examples = with_closed_labels(train, dataset.classes, seed)
    recipe.prepare(TrainingData(dataset.classes, examples, []), size, seed)
    with tempfile.TemporaryDirectory() as scratch:
        group, kept = ProcessGroup(training_device("auto")), Checkpoint(Path(scratch, "run"), "{}")
        fit(recipe, Budget(steps=steps), seed, group, kept, lambda: {"map50": np.nan})
    card = GraphCard(
        kind="gp-faster",
        preset="",
        classes=dataset.classes,
        input_size=size,
        nms_iou=recipe.nms_iou,
    )
    found = detect_all(Eager(recipe.network), card, test)
    averages = score([each.truth for each in test], found).averages()
    return [averages["map50"], averages["map50_95"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, nargs="?")
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=1, help="trainings at once")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not given.dataset:
            render_small_objects(Path(scratch), depth=True)
        data = given.dataset or Path(scratch)
        has_depth = any(each.depth for each in load_dataset(data).usable("train"))
        names = ["plain", *(f"+ {part}" for part in PARTS[: None if has_depth else -1])]
        with ProcessPoolExecutor(given.jobs, get_context("spawn"), keep_memory) as pool:
            threads = max(1, torch.get_num_threads() // given.jobs)
            runs = product(range(len(names)), SEEDS)
            scores = list(pool.map(partial(trial, data, given.steps, threads), runs))
    print("| Parts | mAP50 | Each seed's | mAP50-95 |\n|---|---|---|---|")
    for name, rows in zip(names, np.reshape(scores, (len(names), -1, 2)), strict=True):
        each = ", ".join(f"{value:.3f}" for value in rows[:, 0])
        print(f"| {name} | {rows[:, 0].mean():.3f} | {each} | {rows[:, 1].mean():.3f} |")


if __name__ == "__main__":
    main()
