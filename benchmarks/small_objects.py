"""Render a dataset whose objects are all 12 to 32 pixels wide in a 640x360 frame.

    python benchmarks/small_objects.py FOLDER

Every four frames are of a new room, with look-alikes of the same size; no room is in two splits.
"""

from __future__ import annotations

import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from roomsight_core.boxes import sizes
from roomsight_core.datasets.writing import write_split
from roomsight_core.frame import Frame
from roomsight_core.scene.room import products
from roomsight_core.scene.shots import snapshots

FRAMES = {"train": 400, "val": 80, "test": 200}
WIDTHS = (12, 32)
SHRINK = 0.38


def all_small(frame: Frame) -> bool:
    assert frame.truth is not None
    widths = sizes(frame.truth.above(1).boxes)[:, 0]
    return len(widths) > 0 and WIDTHS[0] <= widths.min() and widths.max() <= WIDTHS[1]


def main(folder: Path) -> None:
    things = [replace(thing, size=thing.size * SHRINK) for thing in products()]
    for seed, (split, count) in enumerate(FRAMES.items()):
        frames = filter(all_small, snapshots(np.random.default_rng(seed), things))
        write_split(islice(frames, count), [str(thing.name) for thing in things], folder / split)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
