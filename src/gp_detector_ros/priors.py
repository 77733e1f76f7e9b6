"""Each class's hull of box shapes (equations 5 and 6), and its depth limit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from gp_detector_ros.anchors import to_paper_frame
from roomsight_core.datasets.examples import Example, TrainingData
from roomsight_core.types import boxes
from roomsight_core.types.depth import as_metres

MIN_TOLERANCE = 0.1  # of a class's median side
CROSS = (np.arange(33) + 0.5) / 33 / 2 - 0.25  # along the box of half the width and height


def centre_cross_depth(rois: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """The median known depth on the middle row and column of each box's central quarter."""
    still = np.zeros_like(CROSS)
    pattern = np.column_stack([np.r_[CROSS, still], np.r_[still, CROSS]])
    places = boxes.centres(rois)[:, None] + boxes.sizes(rois)[:, None] * pattern
    pixels = places.astype(int).clip(0, np.array(depth.shape[::-1]) - 1)
    values = np.sort(as_metres(depth[pixels[..., 1], pixels[..., 0]]), 1)
    return values[np.arange(len(rois)), np.isfinite(values).sum(1) // 2]


@dataclass(frozen=True)
class Priors:
    """One entry a class. Sizes are in the paper's frame, depths in metres."""

    classes: list[str]
    shapes: list[np.ndarray]
    hulls: np.ndarray
    tolerances: np.ndarray
    depth_limits: np.ndarray

    @classmethod
    def fit(cls, data: TrainingData, hull_tolerance: float) -> Priors:
        names = np.array([name for example in data.examples for name in example.truth.names])
        sizes = np.concatenate(
            [boxes.sizes(e.truth.boxes) * to_paper_frame(e.width, e.height) for e in data.examples]
        )
        depths = np.concatenate([_object_depths(example) for example in data.examples])
        shapes = [sizes[names == name] for name in data.classes]
        hulls = shapely.convex_hull([shapely.multipoints(points) for points in shapes])
        # A class seen at few sizes has a hull of almost no area, and would lose nearly every RoI.
        floors = [MIN_TOLERANCE * np.median(points) for points in shapes]
        limits = np.array([np.fmax.reduce(depths[names == name]) for name in data.classes])
        tolerances = np.maximum(hull_tolerance * shapely.area(hulls), floors)
        return cls(
            data.classes,
            shapes,
            hulls,
            tolerances,
            np.nan_to_num(limits, nan=np.inf, posinf=np.inf),
        )

    def near_hull(self, sizes: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Equation 6, for each width and height and its class's index."""
        return (
            shapely.distance(shapely.points(sizes), self.hulls[labels]) <= self.tolerances[labels]
        )

    def within_depth(self, rois: np.ndarray, labels: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """An RoI with no known depth passes."""
        return ~(centre_cross_depth(rois, depth) > self.depth_limits[labels])

    def to_json(self) -> dict[str, Any]:
        columns = self.classes, self.hulls, self.tolerances.tolist(), self.depth_limits.tolist()
        return {
            name: {
                "hull": shapely.get_coordinates(hull).round(1).tolist(),
                "tolerance": round(tolerance, 2),
                "depth_limit": round(limit, 3) if limit < np.inf else None,
            }
            for name, hull, tolerance, limit in zip(*columns, strict=True)
        }


def _object_depths(example: Example) -> np.ndarray:
    """Each object's greatest depth under its mask, or with no mask its centre-cross depth."""
    depth = example.frame.depth
    if depth is None:
        return np.full(len(example.truth.names), np.nan)
    depths = centre_cross_depth(example.truth.boxes, depth)
    for row in range(len(depths)):
        if (mask := example.mask(row)) is not None:
            depths[row] = np.fmax.reduce(as_metres(depth[mask > 0]), initial=np.nan)
    return depths
