"""What a detector found in one image."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from roomsight_core.types.boxes import as_boxes
from roomsight_core.types.table import Table

PER_DETECTION = ("boxes", "scores", "names", "boxes_3d", "track_ids", "masks")


class Names(list[str]):
    """A list that, compared with one name, gives a mask, as an array would."""

    def __eq__(self, other: object) -> Any:
        if isinstance(other, str):
            return np.array([name == other for name in self], bool)
        return super().__eq__(other)

    def __ne__(self, other: object) -> Any:
        return ~(self == other) if isinstance(other, str) else super().__ne__(other)


@dataclass(frozen=True, eq=False, repr=False)
class Detections:
    """`boxes` (N x 4: x1, y1, x2, y2 in the source image's pixels), `scores` and `names` (N each).

    `Detections()` is the empty value. Index it with a mask, a slice or positions.
    """

    boxes: np.ndarray = field(default_factory=lambda: as_boxes([]))
    scores: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    names: list[str] = field(default_factory=list)
    boxes_3d: np.ndarray | None = None
    """N x 6, given depth and a camera: x, y, z of the middle of the object's visible surface in the
    optical frame, then its extents, in metres. A row is NaN where depth is unknown."""
    track_ids: np.ndarray | None = None
    """N, from a tracker: the same object keeps its id from frame to frame."""
    masks: list[np.ndarray] | None = None
    """N, from a detector that segments. Each is boolean, and stretches over its box."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "boxes", as_boxes(self.boxes))
        object.__setattr__(self, "scores", np.asarray(self.scores, np.float32).reshape(-1))
        object.__setattr__(self, "names", Names(self.names))
        lengths = {name: len(values) for name, values in self._columns()}
        if len(set(lengths.values())) > 1:
            raise ValueError(", ".join(f"{count} {name}" for name, count in lengths.items()))

    def _columns(self) -> list[tuple[str, Any]]:
        return [(name, v) for name in PER_DETECTION if (v := getattr(self, name)) is not None]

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
        chosen: dict[str, Any] = {
            name: [values[row] for row in rows] if isinstance(values, list) else values[rows]
            for name, values in self._columns()
        }
        return Detections(**chosen)

    def __add__(self, other: Detections) -> Detections:
        """This one's, then the other's, with the columns that both have."""
        theirs = dict(other._columns())
        joined: dict[str, Any] = {
            name: [*mine, *theirs[name]] if isinstance(mine, list) else np.r_[mine, theirs[name]]
            for name, mine in self._columns()
            if name in theirs
        }
        return Detections(**joined)

    def above(self, threshold: float) -> Detections:
        return self[self.scores >= threshold]

    def located(self) -> Detections:
        """Those that have a 3D box."""
        boxes_3d = np.full((len(self), 6), np.nan) if self.boxes_3d is None else self.boxes_3d
        return replace(self, boxes_3d=boxes_3d)[np.isfinite(boxes_3d[:, 2])]

    def with_boxes(self, boxes: np.ndarray) -> Detections:
        return replace(self, boxes=boxes, boxes_3d=None)

    def to_json(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [
            {"name": name, "score": round(score, 4), "box": [round(side, 2) for side in box]}
            for box, score, name in self
        ]
        for row, box in zip(
            rows, [] if self.boxes_3d is None else self.boxes_3d.tolist(), strict=False
        ):
            row["box_3d"] = [round(value, 4) for value in box] if math.isfinite(box[2]) else None
        return rows

    def _table(self) -> Table:
        rows = [[name, score, *(round(side) for side in box)] for box, score, name in self]
        return Table(["name", "score", "x1", "y1", "x2", "y2"], rows)

    def __repr__(self) -> str:
        return str(self._table()) if self else "Detections()"

    def _repr_html_(self) -> str:
        return self._table().html()
