"""One detection in space, in any frame."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Box3D(NamedTuple):
    name: str
    score: float
    pose: np.ndarray
    """Of its middle, and of the axes that `size` is along."""
    size: np.ndarray
    covariance: np.ndarray
    """Of its position: 3 x 3, in square metres."""
    id: str = ""

    @property
    def position(self) -> np.ndarray:
        return self.pose[:3, 3]

    def moved(self, pose: np.ndarray) -> Box3D:
        """Into another frame, given the pose of this one's in it."""
        rotation = pose[:3, :3]
        return self._replace(
            pose=pose @ self.pose, covariance=rotation @ self.covariance @ rotation.T
        )
