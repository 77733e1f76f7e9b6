"""Messages as CDR bytes, for bags and for topics alike."""

from __future__ import annotations

import struct
from functools import cache
from typing import TYPE_CHECKING, Any

from roomsight_core.messages.definitions import VISION_MSGS

if TYPE_CHECKING:
    from rosbags.typesys.store import Typestore

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
DETECTIONS = "vision_msgs/msg/Detection2DArray"
DETECTIONS_3D = "vision_msgs/msg/Detection3DArray"
SECOND = 10**9  # nanoseconds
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


def stamp_in(head: Any) -> int:
    return int(head.stamp.sec) * SECOND + int(head.stamp.nanosec)


def stamp_of(stamped: Any) -> int:
    return stamp_in(stamped.header)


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


def serialize(content: Any) -> bytes:
    """What a bag stores, and what an rclpy publisher takes."""
    return bytes(typestore().serialize_cdr(content, content.__msgtype__))


def deserialize(cdr: bytes | memoryview, kind: str) -> Any:
    return typestore().deserialize_cdr(cdr, kind)
