"""roomsight's values as rclpy messages."""

from __future__ import annotations

from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from vision_msgs.msg import (
    Detection2D,
    Detection2DArray,
    LabelInfo,
    ObjectHypothesisWithPose,
    VisionClass,
)

from roomsight_core.detections import Detections


def detection_array(source_header: Any, detections: Detections) -> Detection2DArray:
    array = Detection2DArray()
    array.header.stamp.sec = source_header.stamp.sec
    array.header.stamp.nanosec = source_header.stamp.nanosec
    array.header.frame_id = source_header.frame_id
    for (x1, y1, x2, y2), score, name in detections:
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = name, score
        entry = Detection2D(header=array.header, results=[result])
        entry.bbox.center.position.x, entry.bbox.center.position.y = (x1 + x2) / 2, (y1 + y2) / 2
        entry.bbox.size_x, entry.bbox.size_y = x2 - x1, y2 - y1
        array.detections.append(entry)
    return array


def label_info(classes: list[str], threshold: float) -> LabelInfo:
    names = [VisionClass(class_id=index, class_name=name) for index, name in enumerate(classes)]
    return LabelInfo(class_map=names, threshold=threshold)


def diagnostic(name: str, level: bytes, text: str, values: dict[str, object]) -> DiagnosticStatus:
    pairs = [
        KeyValue(key=key, value=str(value)) for key, value in values.items() if value is not None
    ]
    return DiagnosticStatus(level=level, name=name, message=text, hardware_id="none", values=pairs)
