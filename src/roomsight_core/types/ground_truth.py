"""The true objects in one image."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from roomsight_core.types.boxes import as_boxes


class Annotation(NamedTuple):
    box: Any
    name: str
    difficult: bool = False
    """Neither required nor an error to find: VOC's `difficult`, COCO's `iscrowd`."""


@dataclass(frozen=True, eq=False)
class GroundTruth:
    """It has no length, so it is never falsy: a picture known to be empty is a label too."""

    boxes: np.ndarray = field(default_factory=lambda: as_boxes([]))
    names: list[str] = field(default_factory=list)
    difficult: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """A flag for each box. If it is left out, no object is difficult."""
    exhaustive: frozenset[str] | None = None
    """With partial labels, the classes whose every object has a box. None means all classes."""

    def __post_init__(self) -> None:
        flags = self.difficult if len(self.difficult) else [False] * len(self.names)
        object.__setattr__(self, "boxes", as_boxes(self.boxes))
        object.__setattr__(self, "difficult", np.asarray(flags, bool))
        if not len(self.boxes) == len(self.names) == len(self.difficult):
            raise ValueError(
                f"{len(self.boxes)} boxes, {len(self.names)} names, {len(flags)} flags"
            )

    @classmethod
    def of(
        cls, rows: Iterable[Annotation], exhaustive: frozenset[str] | None = None
    ) -> GroundTruth:
        boxes, names, flags = list(zip(*rows, strict=True)) or [(), (), ()]
        return cls(as_boxes(boxes), list(names), np.array(flags, bool), exhaustive)

    def __iter__(self) -> Iterator[Annotation]:
        return map(Annotation, self.boxes.tolist(), self.names, self.difficult.tolist())

    @property
    def required(self) -> GroundTruth:
        """Without the difficult objects."""
        return GroundTruth.of((each for each in self if not each.difficult), self.exhaustive)

    def with_boxes(self, boxes: np.ndarray) -> GroundTruth:
        return replace(self, boxes=boxes)


UNLABELLED = GroundTruth(exhaustive=frozenset())
"""Any object may be anywhere in the picture."""
