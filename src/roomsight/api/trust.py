"""What a score can be trusted for, and false detections where there is nothing to find."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from roomsight.api.detector import Detector
from roomsight.api.results import Record, Result
from roomsight_core.datasets.footage import Footage
from roomsight_core.datasets.load import load_dataset
from roomsight_core.types.boxes import box_iou
from roomsight_core.types.errors import InputError
from roomsight_core.types.table import Table

NO_TEST_DATA = (
    "There is no independent test data, so nothing here says how it does in another place. To find "
    "out, move the objects, label a second video into a new folder, and evaluate on that."
)


class FalseDetections(Result):
    frames: int
    detections: int
    per_100_frames: float
    per_minute: float | None
    """At the footage's own frame rate; None for photos."""

    unjudged: int = 0
    """More detections, in footage that may show the objects: the best of each class in a frame."""

    @classmethod
    def of(cls, counts: Sequence[int], rate: float | None, unjudged: int = 0) -> FalseDetections:
        """`counts` has one number for each frame that was looked at."""
        mean = sum(counts) / len(counts)
        per_minute = round(60 * rate * mean, 1) if rate else None
        return cls(
            frames=len(counts),
            detections=sum(counts),
            per_100_frames=round(100 * mean, 2),
            per_minute=per_minute,
            unjudged=unjudged,
        )

    def _parts(self) -> Iterator[str | Table]:
        rate = (
            f"{self.per_100_frames:g} for each 100"
            if self.per_minute is None
            else f"{self.per_minute:g} a minute"
        )
        yield f"{self.detections} false detections in {self.frames} frames, or {rate}."
        if self.unjudged:
            yield f"{self.unjudged} more are false too, unless the objects are in that footage."


def has_independent_test(root: Path, trained: set[str]) -> bool:
    """Whether a val or test split has pictures from no capture that was learnt from."""
    try:
        splits = load_dataset(root, ("val", "test")).splits
    except InputError:
        return False
    return any(
        each.usable and each.capture not in trained
        for samples in splits.values()
        for each in samples
    )


def held_out_false_detections(detector: Detector, footage: Footage) -> FalseDetections | None:
    """A detection is false if it touches no true box of its class. Of a class that may be there
    unlabelled, only the second and later ones are."""
    counts, unjudged = [], 0
    for example in footage.held:
        found, truth = detector(example.frame.rgb), example.truth
        same = np.array(found.names, object)[:, None] == np.array(truth.names, object)
        stray = found[~((box_iou(found.boxes, truth.boxes) > 0) & same).any(1)].names
        possible = 0 if truth.exhaustive is None else len(set(stray) - truth.exhaustive)
        counts.append(len(stray) - possible)
        unjudged += possible
    return FalseDetections.of(counts, footage.rate, unjudged) if counts else None


class Trust(Record):
    """What the results of `teach` and `train` share."""

    independent: bool
    """Whether the dataset has test pictures from other captures than those that were learnt."""
    false_detections: FalseDetections | None = None
    """In the end of the room or background footage, which was held out."""

    def _trust_parts(self) -> Iterator[str]:
        if not self.independent:
            yield NO_TEST_DATA
        if self.false_detections:
            yield f"In held-out footage: {self.false_detections}"
