"""The pixels of a `sensor_msgs/Image`. This needs only NumPy and OpenCV, as the overlay does."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from roomsight_core.types.errors import InputError
from roomsight_core.types.pixels import to_8_bits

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
    "8UC4": (4, 1, cv2.COLOR_BGRA2RGB),
    "8UC3": (3, 1, cv2.COLOR_BGR2RGB),
}
# Encoding: rows of `step` bytes for each row of the picture, and the conversion to RGB.
PLANAR = {
    "nv12": (1.5, cv2.COLOR_YUV2RGB_NV12),
    "nv21": (1.5, cv2.COLOR_YUV2RGB_NV21),
    **dict.fromkeys(["i420", "yuv420", "yuv420p"], (1.5, cv2.COLOR_YUV2RGB_I420)),
    "yv12": (1.5, cv2.COLOR_YUV2RGB_YV12),
    "nv16": (2, cv2.COLOR_YUV2RGB_YUY2),
    "nv24": (3, cv2.COLOR_YUV2RGB_YUY2),
}


def raw_to_rgb(message: Any) -> np.ndarray:
    """uint8 RGB; for `rgb8`, a view of the message."""
    encoding = message.encoding
    if encoding.lower() in PLANAR:
        return _planar(message, *PLANAR[encoding.lower()])
    channels, size, conversion = colour_layout(encoding)
    return converted(view(message, f"u{size}", channels), conversion, encoding)


def colour_layout(encoding: str) -> tuple[int, int, int | None]:
    if encoding not in COLOUR:
        raise InputError(f"{encoding!r} is not a supported colour encoding")
    return COLOUR[encoding]


def converted(pixels: np.ndarray, conversion: int | None, encoding: str) -> np.ndarray:
    pixels = to_8_bits(pixels)
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error as error:
        raise InputError(f"{encoding} cannot be {pixels.shape[1]}x{len(pixels)}") from error


def _planar(message: Any, rows: float, conversion: int) -> np.ndarray:
    height, step = message.height, message.step
    if message.width <= len(message.data) / (rows * height or 1) < step:
        step = message.width  # Some drivers count all planes into the step.
    layout = {"width": step, "height": int(rows * height), "step": step, "is_bigendian": 0}
    planes = view(SimpleNamespace(**layout, data=message.data, encoding=message.encoding), "u1", 1)[
        ..., 0
    ]
    if rows >= 2:
        # OpenCV has no such conversion, so the planes are packed as 4:2:2.
        pairs = planes[height:].reshape(height, -1, 2)[:, :: int(rows) - 1]
        planes = np.dstack([planes[:height], pairs.reshape(height, -1)[:, :step]])
    return converted(planes, conversion, message.encoding)[:, : message.width]


def view(message: Any, kind: str, channels: int) -> np.ndarray:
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
