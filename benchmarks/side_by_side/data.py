"""One copy of each dataset, with fixed splits, that every contender is given."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from roomsight.api.evaluation import choose_samples
from roomsight_core.datasets.holdout import hold_out
from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.sources import sample_frame
from roomsight_core.datasets.writing import write_split
from roomsight_core.scene.room import products
from roomsight_core.scene.shots import snapshots
from roomsight_core.types.boxes import sizes
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame

SMALL_FRAMES = {"train": 400, "val": 80, "test": 200}
SMALL_WIDTHS = (12, 32)
SHRINK = 0.38


def copy_dataset(source: Path, folder: Path) -> None:
    """The last split is the test, and `val` is cut from train: no contender picks by the test."""
    dataset = load_dataset(source)
    name, test = choose_samples(dataset, None)
    if name == "train":
        raise InputError(f"{source}: needs a val or test split to be scored on")
    splits = (*hold_out(dataset.usable("train")), test)
    for split, samples in zip(("train", "val", "test"), splits, strict=True):
        frames = (sample_frame(replace(sample, depth=None)) for sample in samples)
        write_split(frames, dataset.classes, folder / split)


def _all_small(frame: Frame) -> bool:
    assert frame.truth is not None
    widths = sizes(frame.truth.required.boxes)[:, 0]
    return len(widths) > 0 and SMALL_WIDTHS[0] <= widths.min() and widths.max() <= SMALL_WIDTHS[1]


def render_small_objects(folder: Path) -> None:
    """Every four frames are of a new room, with look-alikes; no room is in two splits."""
    things = [replace(thing, size=thing.size * SHRINK) for thing in products()]
    for seed, (split, count) in enumerate(SMALL_FRAMES.items()):
        frames = filter(_all_small, snapshots(np.random.default_rng(seed), things))
        colour = (replace(frame, depth=None) for frame in islice(frames, count))
        write_split(colour, [str(thing.name) for thing in things], folder / split)
