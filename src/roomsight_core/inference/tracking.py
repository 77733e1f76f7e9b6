"""Ids that follow detections from frame to frame."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from roomsight_core.types.boxes import box_iou, centres, sizes
from roomsight_core.types.detections import Detections

LOST_TRACK_SECONDS = 0.5  # longer bridges more occlusions, but may pass an id to a newcomer
MAX_GAP_SECONDS = 5.0  # between two frames: a slow camera keeps its ids, a paused one does not
MAX_JITTER_SECONDS = 0.1  # a stamp that goes back by more is another pass of a bag
MAX_JUMP = 1.0  # box sizes that an object may jump from where it was expected
MAX_GROWTH = 2.0  # times that a box may grow or shrink between frames
MIN_IOU = 0.2  # boxes that overlap by this much may match, whatever their sizes

TRACK = np.dtype(
    [
        ("id", int),
        ("name", object),
        ("box", "f4", 4),
        ("speed", "f4", 2),
        ("missed", int),
        ("seen", int),
    ]
)


class Tracker:
    """Matches within a class, best pair first, against a constant-velocity prediction."""

    def __init__(self) -> None:
        self._tracks = np.zeros(0, TRACK)
        self._issued = self._stamp = 0

    def update(self, found: Detections, stamp: int) -> Detections:
        """`found` with its `track_ids`. `stamp` is in nanoseconds. No id is used twice."""
        old, step = self._tracks, (stamp - self._stamp) / 1e9
        # A track that was in the last frame has had no chance to be missed.
        alive = (old["missed"] == 0) | (stamp - old["seen"] <= LOST_TRACK_SECONDS * 1e9)
        self._stamp, old = stamp, old[alive & (-MAX_JITTER_SECONDS <= step <= MAX_GAP_SECONDS)]
        old["box"] += np.tile(old["speed"], 2)
        old["missed"] += 1
        new = np.zeros(len(found), TRACK)
        new["name"], new["box"], new["seen"] = found.names, found.boxes, stamp
        rows, columns = _pairs(new, old)
        new["id"][rows] = old["id"][columns]
        surprise = centres(new["box"][rows]) - centres(old["box"][columns])
        new["speed"][rows] = old["speed"][columns] + surprise / (old["missed"][columns, None] + 1)
        fresh = np.flatnonzero(new["id"] == 0)
        new["id"][fresh] = self._issued + 1 + np.arange(len(fresh))
        self._issued += len(fresh)
        self._tracks = np.concatenate([new, np.delete(old, columns)])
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
