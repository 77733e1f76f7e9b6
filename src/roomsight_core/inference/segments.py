"""Each detection's own pixels, and its points in space."""

from __future__ import annotations

import cv2
import numpy as np

from roomsight_core.types.boxes import clip
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import as_metres
from roomsight_core.types.detections import Detections

MAX_SEGMENTS = 255  # that an 8-bit picture can tell apart


def label_image(found: Detections, size: tuple[int, int]) -> np.ndarray:
    """0 for no object, and N for the Nth detection. One with no mask fills its box."""
    labels, found = np.zeros(size[::-1], np.uint8), found[:MAX_SEGMENTS]
    for row, (x1, y1, x2, y2) in reversed(
        [*enumerate(clip(found.boxes, *size).round().astype(int))]
    ):
        if (window := labels[y1:y2, x1:x2]).size:
            mask = found.masks[row] if found.masks else np.ones((1, 1))
            window[cv2.resize(mask.astype(np.float32), window.shape[::-1]) >= 0.5] = row + 1
    return labels


def object_points(
    found: Detections, depth: np.ndarray, camera: PinholeCamera
) -> tuple[np.ndarray, np.ndarray]:
    """The depth readings that are on an object's mask and near its 3D box, in the optical frame;
    and for each, its detection's row."""
    assert found.boxes_3d is not None
    scale = np.divide(depth.shape[::-1], camera.size)
    labels = label_image(
        found.with_boxes(found.boxes * np.tile(scale, 2)), (depth.shape[1], len(depth))
    )
    ys, xs = np.nonzero(labels)
    rows, z = labels[ys, xs] - 1, as_metres(depth[ys, xs])
    near = np.abs(z - found.boxes_3d[rows, 2]) <= found.boxes_3d[rows, 5]
    rays = camera.unproject((np.column_stack([xs, ys])[near] + 0.5) / scale - 0.5)
    return np.column_stack([rays, np.ones(len(rays))]) * z[near, None], rows[near]
