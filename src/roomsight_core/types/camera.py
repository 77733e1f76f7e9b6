"""The one camera model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

ASSUMED_FIELD_OF_VIEW = np.radians(60)  # along the long side, where a camera is not calibrated


@dataclass(frozen=True, eq=False)
class PinholeCamera:
    """The intrinsics of a picture of `width` x `height`, in OpenCV's conventions."""

    matrix: np.ndarray
    """K, 3 x 3, with pixel centres at whole numbers."""
    width: int
    height: int
    distortion: tuple[float, ...] = ()
    """OpenCV's coefficients: k1, k2, p1, p2, k3 and so on. Empty for a rectified picture."""
    fisheye: bool = False
    """The coefficients are those of OpenCV's fisheye model."""

    @classmethod
    def from_matrix(cls, values: Any, width: int, height: int) -> PinholeCamera | None:
        """From K's nine values. None if they are no calibration, as an all-zero K is not."""
        matrix = np.asarray(values, float).reshape(3, 3)
        calibrated = np.isfinite(matrix).all() and matrix[0, 0] > 0 and matrix[1, 1] > 0
        return cls(matrix, width, height) if calibrated else None

    @classmethod
    def from_field_of_view(cls, radians: float, width: int, height: int) -> PinholeCamera:
        """`radians` is across the picture."""
        focal = width / 2 / np.tan(radians / 2)
        matrix = [[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]]
        return cls(np.array(matrix), width, height)

    @classmethod
    def assumed(cls, width: int, height: int) -> PinholeCamera:
        focal = max(width, height) / 2 / np.tan(ASSUMED_FIELD_OF_VIEW / 2)
        matrix = [[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]
        return cls(np.array(matrix), width, height)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def focal(self) -> np.ndarray:
        """fx and fy, in pixels."""
        return self.matrix[[0, 1], [0, 1]]

    def resized(self, width: int, height: int) -> PinholeCamera:
        scale = np.array([[width / self.width], [height / self.height], [1]])
        return replace(self, matrix=self.matrix * scale, width=width, height=height)

    def project(self, rays: np.ndarray) -> np.ndarray:
        """The reverse of `unproject`."""
        if not (self.distortion and rays.size):
            return rays * self.focal + self.matrix[:2, 2]
        distort: Any = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        points, still = np.column_stack([rays, np.ones(len(rays))])[None], np.zeros(3)
        return distort(points, still, still, self.matrix, np.array(self.distortion))[0].reshape(
            -1, 2
        )

    def unproject(self, pixels: np.ndarray) -> np.ndarray:
        """For each x and y in the picture, the x and y of its ray at a depth of one."""
        if not (self.distortion and pixels.size):
            return (pixels - self.matrix[:2, 2]) / self.focal
        undistort: Any = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        points = np.ascontiguousarray(pixels, float).reshape(-1, 1, 2)
        return undistort(points, self.matrix, np.array(self.distortion)).reshape(pixels.shape)
