"""Ids that follow detections from frame to frame."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from roomsight_core.types.boxes import box_iou, centres, sizes
from roomsight_core.types.detections import Detections

LOST_TRACK_BUFFER = 15  # frames
MAX_JUMP = 1.0  # box sizes that an object may jump from where it was expected
MAX_GROWTH = 2.0  # times that a box may grow or shrink between frames
MIN_IOU = 0.2  # boxes that overlap by this much may match, whatever their sizes

TRACK = np.dtype(
    [("id", int), ("name", object), ("box", "f4", 4), ("speed", "f4", 2), ("missed", int)]
)


class Tracker:
    """Matches within a class, best pair first, against a constant-velocity prediction."""

    def __init__(self) -> None:
        self._tracks = np.zeros(0, TRACK)
        self._issued = self._stamp = 0

    def update(self, found: Detections, stamp: int) -> Detections:
        """`found` with its `track_ids`. A stamp that goes back starts the ids afresh."""
        if stamp < self._stamp:
            self._tracks, self._issued = self._tracks[:0], 0
        self._stamp, old = stamp, self._tracks
        old["box"] += np.tile(old["speed"], 2)
        old["missed"] += 1
        new = np.zeros(len(found), TRACK)
        new["name"], new["box"] = found.names, found.boxes
        rows, columns = _pairs(new, old)
        new["id"][rows] = old["id"][columns]
        surprise = centres(new["box"][rows]) - centres(old["box"][columns])
        new["speed"][rows] = old["speed"][columns] + surprise / (old["missed"][columns, None] + 1)
        fresh = np.flatnonzero(new["id"] == 0)
        new["id"][fresh] = self._issued + 1 + np.arange(len(fresh))
        self._issued += len(fresh)
        unmatched = np.delete(old, columns)
        self._tracks = np.concatenate([new, unmatched[unmatched["missed"] <= LOST_TRACK_BUFFER]])
        return replace(found, track_ids=new["id"])


def _pairs(new: np.ndarray, old: np.ndarray) -> tuple[list[int], list[int]]:
    new_size, old_size = (np.sqrt(sizes(each["box"]).prod(1)) + 1e-6 for each in (new, old))
    jump = np.linalg.norm(centres(new["box"])[:, None] - centres(old["box"]), axis=2) / old_size
    overlap = box_iou(new["box"], old["box"])
    alike = np.abs(np.log(new_size[:, None] / old_size)) < np.log(MAX_GROWTH)
    possible = (new["name"][:, None] == old["name"]) & (
        (overlap > MIN_IOU) | alike & (jump < MAX_JUMP)
    )
    rows, columns = np.nonzero(possible)
    order = np.argsort((jump - overlap)[rows, columns])
    matches: dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in matches and column not in taken:
            matches[row] = column
            taken.add(column)
    return list(matches), list(matches.values())
