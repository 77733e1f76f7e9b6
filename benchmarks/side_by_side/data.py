"""One copy of each dataset, with fixed splits, that every contender is given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from instance_detector_ros.teaching.canvases import Painter
from instance_detector_ros.teaching.objects import (
    CANVAS_SIZES,
    PHOTO_SIDE,
    object_mask,
    object_views,
)
from instance_detector_ros.teaching.scenery import scenery
from roomsight.api.evaluation import choose_samples
from roomsight.api.segmenting import box_segmenter
from roomsight_core.datasets.examples import Example, load_examples
from roomsight_core.datasets.holdout import hold_out
from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.sources import sample_frame
from roomsight_core.datasets.writing import write_split
from roomsight_core.scene.room import products
from roomsight_core.scene.shots import snapshots
from roomsight_core.types.boxes import mask_box, sizes
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import GroundTruth

SMALL_FRAMES = {"train": 400, "val": 80, "test": 200}
SMALL_WIDTHS = (12, 32)
SHRINK = 0.38
PASTED_FRAMES, PASTED_SIDE = {"train": 2400, "val": 100}, 320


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


def render_small_objects(folder: Path, depth: bool = False) -> None:
    """Every four frames are of a new room, with look-alikes; no room is in two splits."""
    things = [replace(thing, size=thing.size * SHRINK) for thing in products()]
    for seed, (split, count) in enumerate(SMALL_FRAMES.items()):
        frames = filter(_all_small, snapshots(np.random.default_rng(seed), things))
        kept = (frame if depth else replace(frame, depth=None) for frame in islice(frames, count))
        write_split(kept, [str(thing.name) for thing in things], folder / split)


def copy_taught(source: Path, folder: Path) -> None:
    """All of train, with the same masks for everyone, and test. Neither is compressed again."""
    dataset, segment = load_dataset(source), box_segmenter(None, "auto")
    if "test" not in dataset.splits:
        raise InputError(f"{source}: needs a test split to be scored on")

    def masked(example: Example) -> Frame:
        masks = [object_mask(example, row, segment) for row in range(len(example.truth.names))]
        return replace(example.frame, masks=masks)

    train = map(masked, load_examples(dataset.usable("train"), PHOTO_SIDE))
    test = (sample_frame(replace(each, depth=None)) for each in dataset.usable("test"))
    for split, frames in (("train", train), ("test", test)):
        write_split(frames, dataset.classes, folder / split, ".png")


def paste_views(taught: Path, folder: Path) -> None:
    """The taught views on canvases, as `teach` paints them, for a peer that must be trained."""
    dataset, rng = load_dataset(taught), np.random.default_rng(0)
    painters = []
    for name in dataset.classes:
        showing = [each for each in dataset.usable("train") if name in each.truth.required.names]
        views = object_views(showing, name, box_segmenter(None, "auto"))
        painters.append((name, views, Painter(rng, views, scenery())))

    def canvases() -> Iterator[Frame]:
        for name, views, painter in cycle(painters):
            size = np.exp(rng.uniform(*np.log(CANVAS_SIZES)))
            rgb, mask, _ = painter.paint(views[rng.integers(len(views))], PASTED_SIDE, size, 0.3)
            if (shown := mask > 0.5).any():
                yield Frame(rgb, truth=GroundTruth(mask_box(shown.view(np.uint8)), [name]))

    for split, count in PASTED_FRAMES.items():
        write_split(islice(canvases(), count), dataset.classes, folder / split)
    (folder / "test").symlink_to(Path("..", taught.name, "test"))
