"""Sightings and objects as rows of arrays, so that an update costs little with many of them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from roomsight_core.types.box_3d import Box3D

POSE_ERROR, ANGLE_ERROR = 0.04, 0.015  # metres and radians: standard deviations of a robot's pose
SURFACE_ERROR = 0.25  # of an object's size: the middle of its visible surface moves with the view
GATE = 3.0  # standard deviations within which a sighting may be of an object

_SHARED = [
    ("name", object),
    ("score", float),
    ("position", float, 3),
    ("covariance", float, (3, 3)),
    ("size", float, 3),
]
SIGHTING = np.dtype(_SHARED)
OBJECT = np.dtype(
    [
        *_SHARED,
        ("key", int),  # every row has one
        ("id", int),  # 0 until it is confirmed
        ("missing", bool),
        ("weight", float),  # sightings in its means
        ("evidence", float),  # for a row that is not yet confirmed
        ("absence", float),  # at 1 it is missing
        ("last_score", float),
        ("scored_at", float),  # seconds: when its score last changed
        ("last_seen", float),
        ("first_update", int),  # counts, which go on across restarts whatever the clock does
        ("last_update", int),
        ("odometer", float),  # metres travelled when it was last seen; NaN if in an earlier run
        ("anchor", float, 3),  # after a loop closure it lies between this and this plus `slack`
        ("slack", float, 3),
        ("seen_from", float, 3),
        ("picture", object),  # JPEG
        ("picture_merit", float),
        ("companions", object),  # the keys of those of its name that were seen with it
    ]
)


def as_sightings(boxes: Sequence[Box3D]) -> np.ndarray:
    """From boxes in the map frame. One that is not finite is left out."""
    rows = np.zeros(len(boxes), SIGHTING)
    if boxes:
        names, scores, poses, extents, covariances, _ = zip(*boxes, strict=True)
        pose, size = np.array(poses), np.abs(extents)
        # Only an object's front is seen, so it is taken to be as deep as it is narrow.
        size[:, 2] = np.maximum(size[:, 2], size[:, :2].min(1))
        rows["name"], rows["score"], rows["position"] = names, scores, pose[:, :3, 3]
        rows["size"] = np.sqrt((pose[:, :3, :3] ** 2 * size[:, None] ** 2).sum(2))
        rows["covariance"] = covariances + POSE_ERROR**2 * np.eye(3)
    numbers = np.column_stack(
        [rows["score"], rows["position"], rows["size"], rows["covariance"].sum(1)]
    )
    return rows[np.isfinite(numbers).all(1)]


def near_pairs(
    sightings: np.ndarray, objects: np.ndarray, camera: np.ndarray
) -> list[tuple[float, int, int]]:
    """Those of one name within the gate, nearest first: the Mahalanobis distance and both rows."""
    rows, columns = np.nonzero(sightings["name"][:, None] == objects["name"])
    seen, slack = sightings["position"][rows], objects["slack"][columns]
    start = np.where(
        slack.any(1, keepdims=True), objects["anchor"][columns], objects["position"][columns]
    )
    offset = seen - start
    offset -= slack * share_of_slack(offset, slack)[:, None]
    floor = (SURFACE_ERROR * objects["size"][columns].max(1)) ** 2 + ANGLE_ERROR**2 * (
        (seen - camera) ** 2
    ).sum(1)
    widest = (
        sightings["covariance"].trace(0, 1, 2)[rows]
        + objects["covariance"].trace(0, 1, 2)[columns]
        + floor
    )
    keep = (offset**2).sum(1) < GATE**2 * widest  # a cheap bound, before the matrices
    rows, columns, offset = rows[keep], columns[keep], offset[keep]
    spread = (
        sightings["covariance"][rows]
        + objects["covariance"][columns]
        + floor[keep, None, None] * np.eye(3)
    )
    distances = np.sqrt(
        np.abs((offset * np.linalg.solve(spread, offset[..., None])[..., 0]).sum(1))
    )
    pairs = zip(distances.tolist(), rows.tolist(), columns.tolist(), strict=True)
    return sorted(each for each in pairs if each[0] < GATE)


def share_of_slack(offset: np.ndarray, slack: np.ndarray) -> np.ndarray:
    return ((offset * slack).sum(-1) / ((slack**2).sum(-1) + 1e-12)).clip(0, 1)
