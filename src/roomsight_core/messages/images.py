"""`sensor_msgs` images as arrays. The messages may come from rclpy or from a bag."""

from __future__ import annotations

import struct
from typing import Any

import cv2
import numpy as np

from roomsight_core.io.images import decode_bytes, decode_rgb, encode_jpeg
from roomsight_core.messages import serialization
from roomsight_core.types.errors import InputError

# Encoding: channels, bytes a channel, conversion to RGB. OpenCV names a Bayer pattern by the
# second row's second and third pixels, ROS by the first two rows' first.
BAYER = {
    "rggb": cv2.COLOR_BayerBG2RGB,
    "bggr": cv2.COLOR_BayerRG2RGB,
    "gbrg": cv2.COLOR_BayerGR2RGB,
    "grbg": cv2.COLOR_BayerGB2RGB,
}
LAYOUTS = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    **{f"bayer_{pattern}": (1, code) for pattern, code in BAYER.items()},
}
COLOUR = {
    **{
        f"{name}{8 * size}": (channels, size, code)
        for name, (channels, code) in LAYOUTS.items()
        for size in (1, 2)
    },
    **dict.fromkeys(["yuv422", "uyvy"], (2, 1, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(["yuv422_yuy2", "yuyv"], (2, 1, cv2.COLOR_YUV2RGB_YUY2)),
    "8UC1": (1, 1, cv2.COLOR_GRAY2RGB),
    "8UC3": (3, 1, cv2.COLOR_BGR2RGB),
}
DEPTH = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
DEPTH_HEADER = struct.Struct("<iff")
JPEG_QUALITY = 95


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


def to_rgb(message: Any) -> np.ndarray:
    """uint8 RGB; for `rgb8`, a view of the message."""
    encoding = encoding_of(message)
    mosaic = encoding.startswith("bayer") and "compressed bgr" not in getattr(message, "format", "")
    if _compressed(message) and not is_depth(message) and not mosaic:
        rgb = decode_rgb(memoryview(message.data))
        return rgb[..., ::-1] if "compressed rgb" in message.format else rgb
    if encoding not in COLOUR:
        raise InputError(f"{encoding!r} is not a supported colour encoding")
    channels, size, conversion = COLOUR[encoding]
    if _compressed(message):
        pixels = decode_bytes(memoryview(message.data), cv2.IMREAD_ANYDEPTH)
    else:
        pixels = _view(message, f"u{size}", channels)
    if pixels.itemsize == 2:
        pixels = (pixels >> 8).astype(np.uint8)
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error as error:
        raise InputError(f"{encoding} cannot be {pixels.shape[1]}x{len(pixels)}") from error


def to_depth(message: Any) -> np.ndarray:
    """uint16 millimetres or float32 metres, as sent; of a raw image, a view."""
    encoding = encoding_of(message)
    if encoding not in DEPTH:
        raise InputError(f"{encoding!r} is not a depth encoding: it must be 16UC1 or 32FC1")
    if _compressed(message):
        return _decompressed_depth(message, encoding)
    return _view(message, DEPTH[encoding], 1)[..., 0]


def _compressed(message: Any) -> bool:
    return hasattr(message, "format")


def _view(message: Any, kind: str, channels: int) -> np.ndarray:
    dtype = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
    pixel = channels * dtype.itemsize
    width, height, step = message.width, message.height, message.step
    if not width or not height or step < width * pixel or len(message.data) < step * height:
        raise InputError(
            f"a {width}x{height} {message.encoding} frame with step {step} is malformed or cut "
            f"short: it has {len(message.data)} bytes"
        )
    shape, strides = (height, width, channels), (step, pixel, dtype.itemsize)
    pixels = np.ndarray(shape, dtype, message.data, strides=strides)
    return pixels.astype(kind, copy=False)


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
