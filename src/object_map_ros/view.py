"""One look at the room: where the camera was, and what it could see."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from roomsight_core.inference.lifting import sample_depth
from roomsight_core.types.boxes import centres, share_inside, sizes
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.poses import inverse, moved

MIN_RANGE = 0.3  # metres: depth cameras are blind nearer than this
MIN_PIXELS = 16  # an object that looks smaller need not be detected
# In object sizes from its middle. Few are below it, where the table is as near as it is.
PROBES = np.array([(x, y) for x in (-0.35, 0, 0.35) for y in (-0.3, 0, 0.15)])
MIN_KNOWN_PROBES = 5


@dataclass(frozen=True, eq=False)
class View:
    pose: np.ndarray
    """Of the optical frame in the map."""
    seconds: float
    camera: PinholeCamera | None = None
    depth: np.ndarray | None = None
    picture: Callable[[], np.ndarray | None] = lambda: None
    """It is called only when an object wants a better picture."""
    correction: np.ndarray | None = None
    """The pose of `odom` in the map."""
    source: str = ""
    """Which camera."""

    @property
    def position(self) -> np.ndarray:
        return self.pose[:3, 3]

    def boxes(
        self, positions: np.ndarray, extents: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows of those that are in the picture, and their square boxes and depths."""
        if not self.camera:
            return np.zeros(0, int), np.zeros((0, 4)), np.zeros(0)
        local = moved(inverse(self.pose), positions)
        # A lens's polynomial can fold what is far outside the picture back into it.
        widest = np.abs(self.camera.unproject(np.array([[0.0, 0], self.camera.size]))).max(0)
        rows = np.flatnonzero(
            (local[:, 2] > MIN_RANGE) & (np.abs(local[:, :2]) < widest * local[:, 2:]).all(1)
        )
        z = local[rows, 2]
        middles, half = (
            self.camera.project(local[rows, :2] / z[:, None]),
            (extents[rows] / z / 2)[:, None] * self.camera.focal,
        )
        return rows, np.hstack([middles - half, middles + half]), z

    def clearance(
        self, positions: np.ndarray, extents: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows of the objects that should be plain to see. For each, its depth, and how many
        metres behind it the camera saw: below 0 if something is in front, NaN if unknown."""
        rows, boxes, z = self.boxes(positions, extents)
        if not self.camera:
            return rows, z, z
        plain = (share_inside(boxes, *self.camera.size) > 0.8) & (sizes(boxes).min(1) > MIN_PIXELS)
        rows, boxes, z = rows[plain], boxes[plain], z[plain]
        if self.depth is None:
            return rows, z, np.full(len(rows), np.nan)
        places = centres(boxes)[:, None] + sizes(boxes)[:, None] * PROBES
        readings = np.sort(sample_depth(self.depth, places / self.camera.size), 1)
        # The second nearest, since a pose that is a little off puts most probes beside the object.
        return (
            rows,
            z,
            np.where(np.isfinite(readings[:, MIN_KNOWN_PROBES - 1]), readings[:, 1] - z, np.nan),
        )
