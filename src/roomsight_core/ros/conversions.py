"""roomsight's values as rclpy messages."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, Pose, Vector3
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import ColorRGBA, Header
from vision_msgs.msg import (
    BoundingBox3D,
    Detection2D,
    Detection2DArray,
    Detection3D,
    Detection3DArray,
    LabelInfo,
    ObjectHypothesisWithPose,
    VisionClass,
)
from visualization_msgs.msg import Marker, MarkerArray

from roomsight_core.io.drawing import class_colour
from roomsight_core.types.detections import Detections
from roomsight_core.types.frame import Frame

MARKER_SECONDS = 1  # so that markers go when the camera stops
CAPTION_HEIGHT = 0.06  # metres


def header_like(source: Any) -> Header:
    """From a header of rclpy's or of rosbags'."""
    stamp = Time(sec=source.stamp.sec, nanosec=source.stamp.nanosec)
    return Header(stamp=stamp, frame_id=source.frame_id)


def image(header: Header, rgb: np.ndarray) -> Image:
    height, width = rgb.shape[:2]
    message = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    message.data.frombytes(np.ascontiguousarray(rgb).data.cast("B"))
    return message


def camera_info(header: Header, frame: Frame, distortion: tuple[float, ...]) -> CameraInfo:
    (height, width), camera = frame.rgb.shape[:2], frame.camera_or_assumed()
    info = CameraInfo(header=header, height=height, width=width, distortion_model="plumb_bob")
    info.d, info.k, info.r = distortion, camera.ravel(), np.eye(3).ravel()
    info.p = np.column_stack([camera, np.zeros(3)]).ravel()
    return info


def _result(name: str, score: float) -> ObjectHypothesisWithPose:
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = name, score
    return result


def detection_array(header: Any, found: Detections, ids: list[int]) -> Detection2DArray:
    array = Detection2DArray(header=header)
    for ((x1, y1, x2, y2), score, name), track in zip(found, ids, strict=True):
        entry = Detection2D(header=header, results=[_result(name, score)], id=str(track))
        entry.bbox.center.position.x, entry.bbox.center.position.y = (x1 + x2) / 2, (y1 + y2) / 2
        entry.bbox.size_x, entry.bbox.size_y = x2 - x1, y2 - y1
        array.detections.append(entry)
    return array


def _located(found: Detections, ids: list[int]) -> Iterator[tuple[Pose, Vector3, float, str, int]]:
    """The pose, size, score, name and id of each detection that has a 3D box."""
    boxes_3d = [] if found.boxes_3d is None else found.boxes_3d.tolist()
    for (x, y, z, *size), (_, score, name), track in zip(boxes_3d, found, ids, strict=False):
        if math.isfinite(z):
            extents = Vector3(x=size[0], y=size[1], z=size[2])
            yield Pose(position=Point(x=x, y=y, z=z)), extents, score, name, track


def detection_3d_array(header: Any, found: Detections, ids: list[int]) -> Detection3DArray:
    array = Detection3DArray(header=header)
    for pose, size, score, name, track in _located(found, ids):
        result, box = _result(name, score), BoundingBox3D(center=pose, size=size)
        result.pose.pose = pose
        array.detections.append(
            Detection3D(header=header, results=[result], bbox=box, id=str(track))
        )
    return array


def marker_array(header: Any, found: Detections, ids: list[int]) -> MarkerArray:
    """It opens by deleting the last frame's markers, so that none lingers."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for pose, size, score, name, track in _located(found, ids):
        red, green, blue = (channel / 255 for channel in class_colour(name))
        shared = {"header": header, "id": track, "lifetime": Duration(sec=MARKER_SECONDS)}
        box = Marker(ns="boxes", type=Marker.CUBE, pose=pose, scale=size, **shared)
        box.color = ColorRGBA(r=red, g=green, b=blue, a=0.5)
        x, y, z = pose.position.x, pose.position.y, pose.position.z
        caption = Marker(ns="captions", type=Marker.TEXT_VIEW_FACING, **shared)
        caption.text = f"{name} {score:.2f} {math.hypot(x, y, z):.2f} m"
        caption.pose.position = Point(x=x, y=y - size.y / 2 - CAPTION_HEIGHT, z=z)
        caption.scale.z, caption.color = CAPTION_HEIGHT, ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
        markers += [box, caption]
    return MarkerArray(markers=markers)


def label_info(classes: list[str], threshold: float) -> LabelInfo:
    names = [VisionClass(class_id=index, class_name=name) for index, name in enumerate(classes)]
    return LabelInfo(class_map=names, threshold=threshold)


def diagnostic(name: str, level: bytes, text: str, values: dict[str, object]) -> DiagnosticStatus:
    pairs = [
        KeyValue(key=key, value=str(value)) for key, value in values.items() if value is not None
    ]
    return DiagnosticStatus(level=level, name=name, message=text, hardware_id="none", values=pairs)
