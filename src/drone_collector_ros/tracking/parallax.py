"""What moves with the object while its background slides past, as it does in an orbit.

A side that turns into view may have colours never seen on the object; this says that it belongs.
"""

from __future__ import annotations

import cv2
import numpy as np

from roomsight_core.motion.patch import BOX, SIDE

WINDOW = (7, 7)  # pixels
TEXTURED = 5.0  # grey levels a pixel, sideways: plainer parts show no motion
STILL, SLIDING = 0.4, 0.7  # pixels of the patch a frame
BESIDE = np.zeros((SIDE, SIDE), bool)
BESIDE[BOX[1] : BOX[3]] = True  # what the object stands on moves with it too


def moving_along(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """A mask, from the object's patches in two frames. It is empty unless the background slides."""
    first, second = (
        cv2.cvtColor(each, cv2.COLOR_RGB2GRAY).astype(np.float32) for each in (before, after)
    )
    slope = cv2.blur(np.abs(cv2.Sobel(second, -1, 1, 0, ksize=1)), WINDOW) / 2
    speed = cv2.blur(np.abs(second - first), WINDOW) / (slope + 1e-3)
    around = np.s_[: BOX[3]], np.r_[: BOX[0] // 2, (BOX[2] + SIDE) // 2 : SIDE]
    sliding = speed[around][slope[around] > TEXTURED / 3]
    if len(sliding) < SIDE or np.median(sliding) < SLIDING:
        return np.zeros_like(BESIDE)
    along = BESIDE & (slope > TEXTURED) & (speed < STILL)
    # The window spreads the object's own outline over what is next to it.
    return cv2.erode(along.view(np.uint8), np.ones((1, 3), np.uint8)).view(bool)
