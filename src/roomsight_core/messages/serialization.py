"""Message types for bags, and detections as vision_msgs."""

from __future__ import annotations

import struct
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from roomsight_core.messages.definitions import VISION_MSGS
from roomsight_core.types.detections import Detections

if TYPE_CHECKING:
    from rosbags.typesys.store import Typestore

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
DETECTIONS = "vision_msgs/msg/Detection2DArray"
TRUTH_TOPIC = "/camera/true_boxes"
SECOND = 10**9
CDR_PREAMBLE = 4  # bytes before a serialised message's first field


@cache
def typestore() -> Typestore:
    # Imported here, since the overlay node uses the rest of this module without rosbags.
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS2_JAZZY)
    for name, text in VISION_MSGS.items():
        store.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))
    return store


def message(kind: str, *fields: Any, **named: Any) -> Any:
    """A rosbags message, such as `message("std_msgs/String", "text")`."""
    return typestore().types[kind.replace("/", "/msg/")](*fields, **named)


def header(nanoseconds: int, frame: str) -> Any:
    stamp = message("builtin_interfaces/Time", *divmod(nanoseconds, SECOND))
    return message("std_msgs/Header", stamp, frame)


def stamp_of(stamped: Any) -> int:
    return int(stamped.header.stamp.sec) * SECOND + int(stamped.header.stamp.nanosec)


def _stamp_format(cdr: bytes | memoryview) -> str:
    return "<iI" if cdr[1] & 1 else ">iI"


def peek_stamp(cdr: bytes | memoryview) -> int:
    """The stamp of a serialised message that starts with a header."""
    seconds, nanoseconds = struct.unpack_from(_stamp_format(cdr), cdr, CDR_PREAMBLE)
    return seconds * SECOND + nanoseconds


def restamped(cdr: bytes | memoryview, nanoseconds: int) -> bytes:
    """A serialised message that starts with a header, with another stamp."""
    stamp = struct.pack(_stamp_format(cdr), *divmod(nanoseconds, SECOND))
    view = memoryview(cdr)
    return b"".join([view[:CDR_PREAMBLE], stamp, view[CDR_PREAMBLE + len(stamp) :]])


def detections_message(head: Any, detections: Detections) -> Any:
    origin = message("geometry_msgs/Point", 0.0, 0.0, 0.0)
    pose = message("geometry_msgs/Pose", origin, message("geometry_msgs/Quaternion", 0, 0, 0, 1))
    no_pose = message("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
    entries = []
    for (x1, y1, x2, y2), score, name in detections:
        hypothesis = message("vision_msgs/ObjectHypothesis", name, score)
        result = message("vision_msgs/ObjectHypothesisWithPose", hypothesis, no_pose)
        middle = message("vision_msgs/Point2D", (x1 + x2) / 2, (y1 + y2) / 2)
        centre = message("vision_msgs/Pose2D", middle, 0.0)
        box = message("vision_msgs/BoundingBox2D", centre, x2 - x1, y2 - y1)
        entries.append(message("vision_msgs/Detection2D", head, [result], box, ""))
    return message("vision_msgs/Detection2DArray", head, entries)


def from_detections_message(array: Any) -> Detections:
    rows = []
    for entry in array.detections:
        if entry.results:
            best = max((result.hypothesis for result in entry.results), key=lambda one: one.score)
            x, y = entry.bbox.center.position.x, entry.bbox.center.position.y
            across, down = entry.bbox.size_x / 2, entry.bbox.size_y / 2
            rows.append(([x - across, y - down, x + across, y + down], best.score, best.class_id))
    return Detections.of(rows)
