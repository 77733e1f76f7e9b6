"""Detections and ground truth as `vision_msgs`. Messages to read may be rclpy's or a bag's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from roomsight_core.messages.geometry import pose_message, to_pose, xyz
from roomsight_core.messages.serialization import message
from roomsight_core.types.box_3d import Box3D
from roomsight_core.types.detections import Detections
from roomsight_core.types.ground_truth import GroundTruth
from roomsight_core.types.poses import quaternion_of

UNKNOWN_TURN = np.pi**2 / 3  # the variance of an angle that may be anything


def _results(name: str, score: float, pose: Any, covariance: np.ndarray | None = None) -> list[Any]:
    spread = np.zeros((6, 6))
    if covariance is not None:
        spread[:3, :3], spread[3:, 3:] = covariance, UNKNOWN_TURN * np.eye(3)
    hypothesis = message("vision_msgs/ObjectHypothesis", name, score)
    located = message("geometry_msgs/PoseWithCovariance", pose, spread.ravel())
    return [message("vision_msgs/ObjectHypothesisWithPose", hypothesis, located)]


def _ids(found: Detections) -> list[str]:
    return [""] * len(found) if found.track_ids is None else list(map(str, found.track_ids))


def detections_message(head: Any, found: Detections) -> Any:
    entries, origin = [], pose_message()
    for ((x1, y1, x2, y2), score, name), id in zip(found, _ids(found), strict=True):
        middle = message("vision_msgs/Point2D", (x1 + x2) / 2, (y1 + y2) / 2)
        centre = message("vision_msgs/Pose2D", middle, 0.0)
        box = message("vision_msgs/BoundingBox2D", centre, x2 - x1, y2 - y1)
        entries.append(
            message("vision_msgs/Detection2D", head, _results(name, score, origin), box, id)
        )
    return message("vision_msgs/Detection2DArray", head, entries)


def detections_3d_message(head: Any, boxes: Iterable[Box3D]) -> Any:
    entries = []
    for each in boxes:
        pose = pose_message(each.pose[:3, 3], quaternion_of(each.pose))
        box = message(
            "vision_msgs/BoundingBox3D", pose, message("geometry_msgs/Vector3", *each.size)
        )
        results = _results(each.name, each.score, pose, each.covariance)
        entries.append(message("vision_msgs/Detection3D", head, results, box, each.id))
    return message("vision_msgs/Detection3DArray", head, entries)


def _best(entry: Any) -> Any:
    return max(entry.results, key=lambda result: result.hypothesis.score)


def to_boxes_3d(array: Any) -> list[Box3D]:
    boxes = []
    for entry in (entry for entry in array.detections if entry.results):
        best, pose, size = _best(entry), to_pose(entry.bbox.center), xyz(entry.bbox.size)
        covariance = np.reshape(best.pose.covariance, (6, 6))[:3, :3]
        boxes.append(
            Box3D(best.hypothesis.class_id, best.hypothesis.score, pose, size, covariance, entry.id)
        )
    return boxes


def to_detections(array: Any) -> Detections:
    rows = []
    for entry in array.detections:
        if entry.results:
            best = _best(entry).hypothesis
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
