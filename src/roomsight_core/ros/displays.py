"""The messages that only people read: RViz markers and diagnostics."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from roomsight_core.inference.lifting import boxes_3d
from roomsight_core.io.drawing import class_colour
from roomsight_core.types.box_3d import Box3D
from roomsight_core.types.detections import Detections

MARKER_SECONDS = 1  # so that markers go when the camera stops
OPTICAL_UP = (0, -1, 0)
WARNING_SECONDS = 2.0  # between warnings in the log
CAPTION_HEIGHT = 0.06  # metres
SPACE_WIDTH = 0.02  # metres: RViz takes it from scale.x, and would otherwise use about a metre


def header_like(source: Any) -> Header:
    """From a header of rclpy's or of rosbags'."""
    stamp = Time(sec=source.stamp.sec, nanosec=source.stamp.nanosec)
    return Header(stamp=stamp, frame_id=source.frame_id)


def box_markers(
    header: Header,
    box: Box3D,
    caption: str,
    up: tuple[int, ...],
    opacity: float = 1.0,
    seconds: int = 0,
) -> list[Marker]:
    """A cube, and a caption above it. With no `seconds` they stay."""
    above = box.position + np.multiply(up, box.size / 2 + CAPTION_HEIGHT)
    red, green, blue = (channel / 255 for channel in class_colour(box.name))
    shared = {"header": header, "id": int(box.id), "lifetime": Duration(sec=seconds)}
    cube = Marker(ns="boxes", type=Marker.CUBE, **shared)
    cube.pose.position, cube.scale = Point(**_axes(box.position)), Vector3(**_axes(box.size))
    cube.color = ColorRGBA(r=red, g=green, b=blue, a=opacity / 2)
    text = Marker(ns="captions", type=Marker.TEXT_VIEW_FACING, text=caption, **shared)
    text.pose.position, text.scale.x, text.scale.z = (
        Point(**_axes(above)),
        SPACE_WIDTH,
        CAPTION_HEIGHT,
    )
    text.color = ColorRGBA(r=1.0, g=1.0, b=1.0, a=opacity)
    return [cube, text]


def _axes(vector: np.ndarray) -> dict[str, float]:
    return dict(zip("xyz", vector.tolist(), strict=True))


def marker_array(header: Any, found: Detections) -> MarkerArray:
    """It opens by deleting the last frame's markers, so that none lingers."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for box in boxes_3d(found):
        caption = f"{box.name} {box.score:.2f} {math.hypot(*box.position):.2f} m"
        markers += box_markers(header, box, caption, OPTICAL_UP, seconds=MARKER_SECONDS)
    return MarkerArray(markers=markers)


def diagnostic(name: str, level: bytes, text: str, values: dict[str, object]) -> DiagnosticStatus:
    pairs = [
        KeyValue(key=key, value=str(value)) for key, value in values.items() if value is not None
    ]
    return DiagnosticStatus(level=level, name=name, message=text, hardware_id="none", values=pairs)


class Diagnostics:
    """A node's status on /diagnostics. A new trouble is also logged."""

    def __init__(self, node: Node) -> None:
        self._node, self._warned = node, ""
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def publish(self, level: bytes, text: str, values: dict[str, object], log: bool = True) -> None:
        trouble = text if log and level != DiagnosticStatus.OK else ""
        if trouble and trouble != self._warned:
            self._node.get_logger().warning(trouble, throttle_duration_sec=WARNING_SECONDS)
        self._warned = trouble
        array = DiagnosticArray(
            status=[diagnostic(self._node.get_fully_qualified_name(), level, text, values)]
        )
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
