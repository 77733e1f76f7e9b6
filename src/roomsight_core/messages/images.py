"""`sensor_msgs` images as arrays. The messages may come from rclpy or from a bag."""

from __future__ import annotations

import re
import struct
from typing import Any

import cv2
import numpy as np

from roomsight_core.io.images import decode_bytes, decode_rgb, encode_jpeg
from roomsight_core.messages import serialization
from roomsight_core.messages.raw_images import colour_layout, converted, raw_to_rgb, view
from roomsight_core.types.errors import InputError

DEPTH = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
DEPTH_HEADER = struct.Struct("<iff")
JPEG_QUALITY = 95
OTHER_CODECS = re.compile(r"h\.?26[45]|hevc|av1|vp[89]|theora|zstd|compressedDepth", re.IGNORECASE)


def image_message(head: Any, pixels: np.ndarray, encoding: str = "rgb8") -> Any:
    height, width = pixels.shape[:2]
    data = pixels.ravel().view(np.uint8)
    return serialization.message(
        "sensor_msgs/Image", head, height, width, encoding, 0, len(data) // height, data
    )


def jpeg_message(head: Any, rgb: np.ndarray) -> Any:
    data = np.frombuffer(encode_jpeg(rgb, JPEG_QUALITY), np.uint8)
    return serialization.message(
        "sensor_msgs/CompressedImage", head, "rgb8; jpeg compressed bgr8", data
    )


def encoding_of(message: Any) -> str:
    """For a compressed image, the encoding that it had before."""
    return message.format.partition(";")[0].strip() if _compressed(message) else message.encoding


def is_depth(message: Any) -> bool:
    return encoding_of(message) in ("16UC1", "32FC1")


def unreadable_codec(message: Any) -> str | None:
    """The name of a compressed image's codec, if it is not one for still colour pictures."""
    found = _compressed(message) and OTHER_CODECS.search(message.format)
    return found[0] if found else None


def to_rgb(message: Any) -> np.ndarray:
    """uint8 RGB; for `rgb8`, a view of the message."""
    if not _compressed(message):
        return raw_to_rgb(message)
    if codec := unreadable_codec(message):
        raise InputError(f"colour as {codec} is not supported: use the raw or JPEG topic")
    encoding, data = encoding_of(message), memoryview(message.data)
    if is_depth(message) or (
        encoding.startswith("bayer") and "compressed bgr" not in message.format
    ):
        conversion = colour_layout(encoding)[2]
        return converted(decode_bytes(data, cv2.IMREAD_ANYDEPTH), conversion, encoding)
    rgb = decode_rgb(data)
    return rgb[..., ::-1] if "compressed rgb" in message.format else rgb


def to_depth(message: Any) -> np.ndarray:
    """uint16 millimetres or float32 metres, as sent; of a raw image, a view."""
    encoding = encoding_of(message)
    if encoding not in DEPTH:
        raise InputError(f"{encoding!r} is not a depth encoding: it must be 16UC1 or 32FC1")
    if _compressed(message):
        return _decompressed_depth(message, encoding)
    return view(message, DEPTH[encoding], 1)[..., 0]


def _compressed(message: Any) -> bool:
    return hasattr(message, "format")


def _decompressed_depth(message: Any, encoding: str) -> np.ndarray:
    data, method = memoryview(message.data), message.format.partition(";")[2]
    if "rvl" in method or "jpeg" in method:
        raise InputError(f"depth as {message.format!r} is not supported: publish it as PNG")
    start = DEPTH_HEADER.size if "compressedDepth" in method else 0
    values = decode_bytes(data[start:], cv2.IMREAD_UNCHANGED)
    if values.dtype != np.uint16 or values.ndim != 2:
        raise InputError(f"depth as {message.format!r} has only 8 bits: use compressedDepth")
    if encoding != "32FC1":
        return values
    _, scale, offset = DEPTH_HEADER.unpack_from(data)
    with np.errstate(divide="ignore"):
        return np.where(values > 0, scale / (values.astype(np.float32) - offset), np.float32(0))
