"""The one dataset type."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.errors import InputError
from roomsight_core.types.ground_truth import Annotation, GroundTruth

SPLITS = ("train", "val", "test")


@dataclass(frozen=True, eq=False)
class Sample:
    """An image and its true boxes, in the pixels of the upright picture."""

    image: Path
    width: int
    height: int
    truth: GroundTruth
    depth: Path | None = None
    camera: PinholeCamera | None = None
    segmentations: list[Any] | None = None
    """COCO's value, or None, for each true box. Kept only for depth, and if collected."""
    capture: str | None = None
    mirrored: bool = False
    rejected: Annotation | None = None
    """A false detection that the user pointed out. The picture shows nothing else."""
    usable: bool = True
    """False if the image or its label is faulty; the dataset's `problems` say how."""


@dataclass
class Dataset:
    root: Path
    formats: list[str]
    classes: list[str]
    splits: dict[str, list[Sample]]
    problems: list[str] = field(default_factory=list)

    def usable(self, split: str) -> list[Sample]:
        """The sound samples of a split, of which there must be some."""
        if split not in self.splits:
            found = ", ".join(self.splits) or "none"
            raise InputError(f"{self.root}: there is no {split} split (found: {found})")
        samples = [sample for sample in self.splits[split] if sample.usable]
        if not samples:
            raise InputError(f"{self.root}: no image of {split} can be used: {self.problems[0]}")
        return samples


def captures(samples: Sequence[Sample]) -> set[str]:
    return {sample.capture for sample in samples if sample.capture}


def fingerprint(samples: Sequence[Sample]) -> str:
    """Identifies these labelled images, wherever their folder is moved."""
    digest = hashlib.sha256()
    for sample in samples:
        # Model cards hold this digest, so its input must not change.
        rows = [(box, float(not difficult), name) for box, name, difficult in sample.truth]
        digest.update(ascii((sample.image.name, rows)).encode())
    return digest.hexdigest()[:16]
