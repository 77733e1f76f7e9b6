"""The messages that only people read: RViz markers and diagnostics."""

from __future__ import annotations

import math
from typing import Any

from builtin_interfaces.msg import Duration, Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, Pose, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from roomsight_core.io.drawing import class_colour
from roomsight_core.types.detections import Detections

MARKER_SECONDS = 1  # so that markers go when the camera stops
CAPTION_HEIGHT = 0.06  # metres
SPACE_WIDTH = 0.02  # metres: RViz takes it from scale.x, and would otherwise use about a metre


def header_like(source: Any) -> Header:
    """From a header of rclpy's or of rosbags'."""
    stamp = Time(sec=source.stamp.sec, nanosec=source.stamp.nanosec)
    return Header(stamp=stamp, frame_id=source.frame_id)


def marker_array(header: Any, found: Detections) -> MarkerArray:
    """It opens by deleting the last frame's markers, so that none lingers."""
    markers, found = [Marker(header=header, action=Marker.DELETEALL)], found.located()
    assert found.boxes_3d is not None and found.track_ids is not None
    for (x, y, z, across, down, deep), (_, score, name), track in zip(
        found.boxes_3d.tolist(), found, found.track_ids.tolist(), strict=True
    ):
        pose, size = Pose(position=Point(x=x, y=y, z=z)), Vector3(x=across, y=down, z=deep)
        red, green, blue = (channel / 255 for channel in class_colour(name))
        shared = {"header": header, "id": track, "lifetime": Duration(sec=MARKER_SECONDS)}
        box = Marker(ns="boxes", type=Marker.CUBE, pose=pose, scale=size, **shared)
        box.color = ColorRGBA(r=red, g=green, b=blue, a=0.5)
        caption = Marker(ns="captions", type=Marker.TEXT_VIEW_FACING, **shared)
        caption.text = f"{name} {score:.2f} {math.hypot(x, y, z):.2f} m"
        caption.pose.position = Point(x=x, y=y - size.y / 2 - CAPTION_HEIGHT, z=z)
        caption.scale.x = SPACE_WIDTH
        caption.scale.z, caption.color = CAPTION_HEIGHT, ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
        markers += [box, caption]
    return MarkerArray(markers=markers)


def diagnostic(name: str, level: bytes, text: str, values: dict[str, object]) -> DiagnosticStatus:
    pairs = [
        KeyValue(key=key, value=str(value)) for key, value in values.items() if value is not None
    ]
    return DiagnosticStatus(level=level, name=name, message=text, hardware_id="none", values=pairs)
