"""A camera's pose in the room, whose axes are x and y along the floor and z up."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from roomsight_core.types.camera import PinholeCamera

FIELD_OF_VIEW = np.radians(65)  # across the picture


@dataclass(frozen=True)
class Viewpoint:
    position: np.ndarray
    rotation: np.ndarray
    """From room axes to optical axes: x right, y down, z forward."""
    intrinsics: PinholeCamera

    @classmethod
    def looking(
        cls,
        position: np.ndarray,
        at: np.ndarray,
        width: int = 640,
        height: int = 360,
        field_of_view: float = FIELD_OF_VIEW,
    ) -> Viewpoint:
        forward = (at - position) / np.linalg.norm(at - position)
        right = np.cross(forward, [0, 0, 1])
        right /= np.linalg.norm(right)
        intrinsics = PinholeCamera.from_field_of_view(field_of_view, width, height)
        return cls(position, np.array([right, np.cross(forward, right), forward]), intrinsics)
