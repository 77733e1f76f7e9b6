"""How the picture as a whole moves between two frames."""

from __future__ import annotations

import cv2
import numpy as np

from roomsight_core.motion.patch import Pyramid

WIDTH = 160  # pixels, about
MAX_POINTS, MIN_POINTS = 60, 6


def scene_shift(before: Pyramid, after: Pyramid) -> np.ndarray:
    """The median shift of corners, in the frame's pixels."""
    (first, step), (second, _) = (each.level(each.size.max() / WIDTH) for each in (before, after))
    first, second = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (first, second))
    corners = cv2.goodFeaturesToTrack(first, MAX_POINTS, 0.005, WIDTH / 16)
    if corners is None:
        return np.zeros(2)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        first, second, corners, corners.copy(), winSize=(11, 11)
    )
    shifts = (moved - corners)[found > 0]
    return step * np.median(shifts, 0) if len(shifts) >= MIN_POINTS else np.zeros(2)
