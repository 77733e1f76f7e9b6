"""A pinhole camera in the room, whose axes are x and y along the floor and z up."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Camera:
    position: np.ndarray
    rotation: np.ndarray
    """From room axes to optical axes: x right, y down, z forward."""
    width: int = 640
    height: int = 360
    field_of_view: float = np.radians(65)
    """Across the picture."""

    @classmethod
    def looking(
        cls, position: np.ndarray, at: np.ndarray, width: int = 640, height: int = 360
    ) -> Camera:
        forward = (at - position) / np.linalg.norm(at - position)
        right = np.cross(forward, [0, 0, 1])
        right /= np.linalg.norm(right)
        return cls(position, np.array([right, np.cross(forward, right), forward]), width, height)

    @property
    def matrix(self) -> np.ndarray:
        """K, with pixel centres at whole numbers."""
        focal = self.width / 2 / np.tan(self.field_of_view / 2)
        return np.array(
            [[focal, 0, (self.width - 1) / 2], [0, focal, (self.height - 1) / 2], [0, 0, 1]]
        )
