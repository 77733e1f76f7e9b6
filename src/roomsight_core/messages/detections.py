"""Detections and ground truth as `vision_msgs`. Messages to read may be rclpy's or a bag's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from roomsight_core.messages.serialization import message
from roomsight_core.types.detections import Detections
from roomsight_core.types.ground_truth import GroundTruth


def _pose(x: float = 0, y: float = 0, z: float = 0) -> Any:
    position = message("geometry_msgs/Point", x, y, z)
    return message("geometry_msgs/Pose", position, message("geometry_msgs/Quaternion", 0, 0, 0, 1))


def _results(name: str, score: float, pose: Any) -> list[Any]:
    hypothesis = message("vision_msgs/ObjectHypothesis", name, score)
    located = message("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
    return [message("vision_msgs/ObjectHypothesisWithPose", hypothesis, located)]


def _ids(found: Detections) -> list[str]:
    return [""] * len(found) if found.track_ids is None else list(map(str, found.track_ids))


def detections_message(head: Any, found: Detections) -> Any:
    entries, origin = [], _pose()
    for ((x1, y1, x2, y2), score, name), id in zip(found, _ids(found), strict=True):
        middle = message("vision_msgs/Point2D", (x1 + x2) / 2, (y1 + y2) / 2)
        centre = message("vision_msgs/Pose2D", middle, 0.0)
        box = message("vision_msgs/BoundingBox2D", centre, x2 - x1, y2 - y1)
        entries.append(
            message("vision_msgs/Detection2D", head, _results(name, score, origin), box, id)
        )
    return message("vision_msgs/Detection2DArray", head, entries)


def detections_3d_message(head: Any, found: Detections) -> Any:
    """Of the detections that have a 3D box."""
    entries, found = [], found.located()
    assert found.boxes_3d is not None
    for box_3d, (_, score, name), id in zip(
        found.boxes_3d.tolist(), found, _ids(found), strict=True
    ):
        pose, size = _pose(*box_3d[:3]), message("geometry_msgs/Vector3", *box_3d[3:])
        box = message("vision_msgs/BoundingBox3D", pose, size)
        entries.append(
            message("vision_msgs/Detection3D", head, _results(name, score, pose), box, id)
        )
    return message("vision_msgs/Detection3DArray", head, entries)


def to_detections(array: Any) -> Detections:
    rows = []
    for entry in array.detections:
        if entry.results:
            best = max((result.hypothesis for result in entry.results), key=lambda one: one.score)
            x, y = entry.bbox.center.position.x, entry.bbox.center.position.y
            across, down = entry.bbox.size_x / 2, entry.bbox.size_y / 2
            rows.append(([x - across, y - down, x + across, y + down], best.score, best.class_id))
    return Detections.of(rows)


def truth_message(head: Any, truth: GroundTruth) -> Any:
    """Score 0 marks a difficult object."""
    return detections_message(head, Detections(truth.boxes, ~truth.difficult, truth.names))


def to_truth(array: Any) -> GroundTruth:
    found = to_detections(array)
    return GroundTruth(found.boxes, found.names, found.scores == 0)


def label_info_message(head: Any, classes: Iterable[str], threshold: float) -> Any:
    names = [message("vision_msgs/VisionClass", *entry) for entry in enumerate(classes)]
    return message("vision_msgs/LabelInfo", head, names, threshold)
