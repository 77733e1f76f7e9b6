"""Rigid transforms. A pose is a 4 x 4 matrix, and a quaternion is x, y, z, w, as in ROS."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np


class Transform(NamedTuple):
    """Where `child` is in `parent`."""

    parent: str
    child: str
    stamp: int | None
    """In nanoseconds. None if it is static."""
    translation: np.ndarray
    quaternion: np.ndarray

    @classmethod
    def of(cls, parent: str, child: str, stamp: int | None, pose: np.ndarray) -> Transform:
        return cls(parent, child, stamp, pose[:3, 3], quaternion_of(pose))


def pose_of(translation: Any, quaternion: Any = None) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, 3] = translation
    if quaternion is not None:
        x, y, z, w = (np.asarray(quaternion) / np.linalg.norm(quaternion)).tolist()
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        pose[:3, :3] += 2 * (w * cross + cross @ cross)
    return pose


def quaternion_of(pose: np.ndarray) -> np.ndarray:
    """By Shepperd's method, from the largest of the four, which is the most exact."""
    rotation, products = pose[:3, :3], np.empty((4, 4))
    products[:3, :3] = rotation + rotation.T + (1 - rotation.trace()) * np.eye(3)
    products[3, :3] = products[:3, 3] = (rotation - rotation.T)[[2, 0, 1], [1, 2, 0]]
    products[3, 3] = 1 + rotation.trace()
    row = products[products.diagonal().argmax()]
    return row / np.linalg.norm(row)


def yaw_quaternion(yaw: float) -> np.ndarray:
    return np.array([0, 0, math.sin(yaw / 2), math.cos(yaw / 2)])


def inverse(pose: np.ndarray) -> np.ndarray:
    result = np.eye(4)
    result[:3, :3], result[:3, 3] = pose[:3, :3].T, -pose[:3, 3] @ pose[:3, :3]
    return result


def moved(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ pose[:3, :3].T + pose[:3, 3]


def slerp(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    """Between two unit quaternions, the short way round. The result is not normalised."""
    cosine = float(first @ second)
    angle = max(math.acos(min(1, abs(cosine))), 1e-9)
    ends = math.sin((1 - share) * angle), math.copysign(math.sin(share * angle), cosine)
    return ends[0] * first + ends[1] * second
