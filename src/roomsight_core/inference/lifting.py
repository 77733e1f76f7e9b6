"""From a box and a depth image to where the object is."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from roomsight_core.types import boxes
from roomsight_core.types.box_3d import Box3D
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import as_metres
from roomsight_core.types.detections import Detections
from roomsight_core.types.poses import pose_of

INSIDE = (np.indices((16, 16)).reshape(2, -1).T + 0.5) / 16 - 0.5  # in box sizes from its middle
_EDGE = np.linspace(-0.62, 0.62, 16, endpoint=False)
_SIDE = np.full(16, 0.62)
AROUND = np.column_stack([np.r_[_EDGE, _SIDE, -_EDGE, -_SIDE], np.r_[-_SIDE, _EDGE, _SIDE, -_EDGE]])
EDGE_MIDDLES = np.array([[-1, 0], [0, -1], [1, 0], [0, 1]]) / 2  # left, top, right, bottom
CANDIDATES = (np.arange(24) + 0.5) / 24  # quantiles of the depths in a box
MIN_KNOWN = 0.05  # of a box
THICKNESS = 0.35  # of the object's size, before and behind its depth
GATHERING = 1.5  # times that thickness, for the second pass over the surface
NOISE = 0.02  # of the depth
SURROUNDINGS_WEIGHT = 1.5  # a depth that fills two thirds of the surroundings is not the object's
EXTENT_ERROR = 0.2  # of each extent: the standard deviation of the middle, as boxes are loose
RANGE_ERROR = 0.005  # metres at one metre, growing with the square: that of a stereo camera
MIN_EXTENT = 0.02  # metres


def with_3d(
    found: Detections, depth: np.ndarray | None, camera: PinholeCamera | None
) -> Detections:
    if depth is None or camera is None:
        return found
    return replace(found, boxes_3d=lift(found.boxes, depth, camera, found.masks))


def boxes_3d(found: Detections) -> list[Box3D]:
    """Of the detections that have one, in the optical frame."""
    found = found.located()
    assert found.boxes_3d is not None
    ids = [""] * len(found) if found.track_ids is None else map(str, found.track_ids)
    result = []
    for row, (_, score, name), id in zip(found.boxes_3d.astype(float), found, ids, strict=True):
        position, size = row[:3], row[3:]
        # An error of depth moves the point along its ray.
        ray_error = RANGE_ERROR * position[2] * position
        covariance = np.diag((EXTENT_ERROR * size) ** 2) + np.outer(ray_error, ray_error)
        result.append(Box3D(name, score, pose_of(position), size, covariance, id))
    return result


def lift(
    found: np.ndarray,
    depth: np.ndarray,
    camera: PinholeCamera,
    masks: list[np.ndarray] | None = None,
) -> np.ndarray:
    """For each box in `camera`'s picture, x, y, z of the middle of the object's visible surface in
    the optical frame, then that surface's three extents; NaN where too little depth is known.

    A wall, a floor or something in front goes on outside the box, and the object does not. So the
    object's depth is the one that is commonest inside the box and rarest just around it. With
    `masks`, only the readings on them count as inside.
    """
    middles, sizes = boxes.centres(found), boxes.sizes(found)
    focal = camera.focal
    inside, around = (
        sample_depth(depth, (middles[:, None] + sizes[:, None] * pattern) / camera.size)
        for pattern in (INSIDE, AROUND)
    )
    for readings, mask in zip(inside, masks or (), strict=False):
        columns, rows = ((INSIDE + 0.5) * mask.shape[::-1]).astype(int).T
        readings[~mask[rows, columns]] = np.nan
    inside.sort(1)
    known = np.isfinite(inside).sum(1, keepdims=True)
    candidates = np.take_along_axis(inside, (CANDIDATES * known).astype(int), 1)
    angular_size = np.sqrt((sizes / focal).prod(1, keepdims=True))
    reach = (candidates * (THICKNESS * angular_size + NOISE)).astype(np.float32)

    def near(samples: np.ndarray) -> np.ndarray:
        return np.abs(samples[:, None] - candidates[..., None]) <= reach[..., None]

    members = near(inside)
    share = members.sum(2) / np.maximum(known, 1)
    outside = near(around).sum(2) / np.maximum(np.isfinite(around).sum(1, keepdims=True), 1)
    # As a ratio, so that something flat on a wall is not outvoted by a few stray readings.
    merit = share * np.maximum(1 - SURROUNDINGS_WEIGHT * outside, 0.1)
    rows, best = np.arange(len(found)), merit.argmax(1)
    chosen, reach = members[rows, best], reach[rows, best, None]
    # A support at the object's depth pushes that choice to its front, and a top face runs far
    # behind it, so the surface is gathered again, more widely, around the first mean.
    chosen = np.abs(inside - _mean(inside, chosen)) <= GATHERING * reach
    ranks = chosen.argmax(1)[:, None] + chosen.sum(1, keepdims=True) * np.array([0.03, 0.97])
    front, back = np.take_along_axis(inside, ranks.astype(int), 1).T
    z = np.where(known >= MIN_KNOWN * len(INSIDE), _mean(inside, chosen), np.nan)
    thickness = np.where(np.isnan(z), np.nan, np.maximum(back - front, MIN_EXTENT)[:, None])
    # K counts from pixel centres, and boxes from pixel edges.
    rays = camera.unproject(middles[:, None] + sizes[:, None] * EDGE_MIDDLES - 0.5)
    low, high = rays[:, [0, 1], [0, 1]] * z, rays[:, [2, 3], [0, 1]] * z
    return np.hstack([(low + high) / 2, z, high - low, thickness]).astype(np.float32)


def _mean(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    total = np.where(chosen, values, 0).sum(1, keepdims=True)
    return total / np.maximum(chosen.sum(1, keepdims=True), 1)


def sample_depth(depth: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Metres at fractions of the picture; NaN outside it."""
    pixels = (places * depth.shape[::-1]).astype(int).clip(0, np.array(depth.shape[::-1]) - 1)
    values = as_metres(depth[pixels[..., 1], pixels[..., 0]])
    values[((places < 0) | (places > 1)).any(2)] = np.nan
    return values
