"""Named boxes in one image."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from roomsight_core.types.boxes import as_boxes


@dataclass(frozen=True, eq=False)
class Detections:
    """`boxes` (N x 4: x1, y1, x2, y2 in the source image's pixels), `scores` and `names` (N each).

    `Detections()` is the empty value. Index it with a mask, a slice or positions. True boxes have
    the same type, with score 1, or score 0 for an object that is neither required nor an error to
    find (VOC's `difficult`, COCO's `iscrowd`).
    """

    boxes: np.ndarray = field(default_factory=lambda: as_boxes([]))
    scores: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    names: list[str] = field(default_factory=list)
    boxes_3d: np.ndarray | None = None
    """N x 6, given depth and a camera: x, y, z of the middle of the object's visible surface in the
    optical frame, then its extents, in metres. A row is NaN where depth is unknown."""
    exhaustive: frozenset[str] | None = None
    """Of true boxes: the classes whose every object has one, if that is not so of all classes."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "boxes", as_boxes(self.boxes))
        object.__setattr__(self, "scores", np.asarray(self.scores, np.float32).reshape(-1))
        if not len(self.boxes) == len(self.scores) == len(self.names):
            raise ValueError(
                f"{len(self.boxes)} boxes, {len(self.scores)} scores and {len(self.names)} names"
            )

    @classmethod
    def of(cls, rows: list[tuple[Any, float, str]]) -> Detections:
        """From `(box, score, name)` rows."""
        return cls(*(list(column) for column in zip(*rows, strict=True)))  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[tuple[list[float], float, str]]:
        return zip(self.boxes.tolist(), self.scores.tolist(), self.names, strict=True)

    def __getitem__(self, index: Any) -> Detections:
        rows = np.atleast_1d(np.arange(len(self))[index])
        names = [self.names[row] for row in rows]
        boxes_3d = None if self.boxes_3d is None else self.boxes_3d[rows]
        return Detections(self.boxes[rows], self.scores[rows], names, boxes_3d, self.exhaustive)

    def above(self, threshold: float) -> Detections:
        return self[self.scores >= threshold]

    def with_boxes(self, boxes: np.ndarray) -> Detections:
        return replace(self, boxes=boxes, boxes_3d=None)

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "score": round(score, 4), "box": [round(side, 2) for side in box]}
            for box, score, name in self
        ]
