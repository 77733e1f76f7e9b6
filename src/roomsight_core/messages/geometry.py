"""Poses, transforms and point clouds as messages. Those to read may be rclpy's or a bag's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from roomsight_core.messages.serialization import header, message, stamp_of
from roomsight_core.types.poses import Transform, pose_of

TF_TOPIC, STATIC_TF_TOPIC = "/tf", "/tf_static"
TF_MESSAGE = "tf2_msgs/msg/TFMessage"
POINT = np.dtype([("x", "<f4"), ("y", "<f4"), ("z", "<f4"), ("id", "<u4")])
POINT_FIELD_TYPES = {"f": 7, "u": 6}  # FLOAT32 and UINT32


def xyz(vector: Any) -> np.ndarray:
    return np.array([vector.x, vector.y, vector.z])


def xyzw(quaternion: Any) -> np.ndarray:
    return np.array([quaternion.x, quaternion.y, quaternion.z, quaternion.w])


def pose_message(position: Any = (0, 0, 0), quaternion: Any = (0, 0, 0, 1)) -> Any:
    point = message("geometry_msgs/Point", *position)
    return message("geometry_msgs/Pose", point, message("geometry_msgs/Quaternion", *quaternion))


def to_pose(pose: Any) -> np.ndarray:
    """An orientation that was left at zero is taken as none."""
    quaternion = xyzw(pose.orientation)
    return pose_of(xyz(pose.position), quaternion if quaternion.any() else (0, 0, 0, 1))


def tf_message(transforms: Iterable[Transform]) -> Any:
    entries = []
    for parent, child, stamp, translation, quaternion in transforms:
        parts = (
            message("geometry_msgs/Vector3", *translation),
            message("geometry_msgs/Quaternion", *quaternion),
        )
        transform = message("geometry_msgs/Transform", *parts)
        entries.append(
            message("geometry_msgs/TransformStamped", header(stamp or 0, parent), child, transform)
        )
    return message("tf2_msgs/TFMessage", entries)


def to_transforms(content: Any, static: bool) -> list[Transform]:
    return [
        Transform(
            each.header.frame_id.lstrip("/"),
            each.child_frame_id.lstrip("/"),
            None if static else stamp_of(each),
            xyz(each.transform.translation),
            xyzw(each.transform.rotation),
        )
        for each in content.transforms
    ]


def cloud_message(head: Any, points: np.ndarray, ids: np.ndarray) -> Any:
    rows = np.rec.fromarrays([*points.T, ids], POINT)
    fields = [
        message("sensor_msgs/PointField", name, offset, POINT_FIELD_TYPES[kind.kind], 1)
        for name, (kind, offset, *_) in (POINT.fields or {}).items()
    ]
    layout = False, POINT.itemsize, rows.nbytes, np.frombuffer(rows.tobytes(), np.uint8), True
    return message("sensor_msgs/PointCloud2", head, 1, len(rows), fields, *layout)
