import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roomsight_core.messages.images import to_depth, to_rgb
from roomsight_core.types.depth import as_metres
from roomsight_core.types.errors import InputError

COLOUR = [200, 90, 30]
RGB = np.random.default_rng(0).integers(0, 256, (6, 5, 3), np.uint8)
MILLIMETRES = np.array([[1500, 0], [258, 65000]], np.uint16)
METRES = np.array([[1.5, np.nan], [0.258, 65]], np.float32)


def raw(pixels, encoding, padding=0, big=False):
    ordered = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">" if big else "<"))
    rows = np.pad(ordered.view(np.uint8).reshape(len(pixels), -1), [(0, 0), (0, padding)])
    return SimpleNamespace(
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=big,
        step=rows.shape[1],
        data=rows.tobytes(),
    )


def compressed(pixels, form, suffix=".png", header=b""):
    return SimpleNamespace(format=form, data=header + cv2.imencode(suffix, pixels)[1].tobytes())


@given(
    layout=st.sampled_from(["rgb", "bgr", "rgba", "bgra", "mono"]),
    bits=st.sampled_from([8, 16]),
    padding=st.integers(0, 7),
    big=st.booleans(),
)
def test_raw_colour_decodes_exactly(layout, bits, padding, big):
    order = [0] if layout == "mono" else ["rgba".index(letter) % 3 for letter in layout]
    pixels = RGB[..., order] if bits == 8 else RGB[..., order].astype(np.uint16) * 256 + 7
    expected = RGB[..., [0, 0, 0]] if layout == "mono" else RGB
    assert np.array_equal(to_rgb(raw(pixels, f"{layout}{bits}", padding, big)), expected)


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_keeps_its_colours(pattern):
    cell = np.array([COLOUR["rgb".index(letter)] for letter in pattern], np.uint8).reshape(2, 2)
    mosaic, encoding = np.tile(cell, (4, 4)), f"bayer_{pattern}8"
    assert (to_rgb(raw(mosaic, encoding)) == COLOUR).all()
    assert (to_rgb(compressed(mosaic, f"{encoding}; png compressed ")) == COLOUR).all()


@pytest.mark.parametrize(("encoding", "order"), [("yuv422", "uyvy"), ("yuv422_yuy2", "yuyv")])
def test_yuv_keeps_its_colours(encoding, order):
    bt601 = {"y": 116, "u": 85, "v": 181}
    pixels = np.tile(np.array([bt601[letter] for letter in order], np.uint8), 8).reshape(4, 4, 2)
    assert np.abs(to_rgb(raw(pixels, encoding)).astype(int) - COLOUR).max() <= 2


@pytest.mark.parametrize(
    "form", ["png", "rgb8; png compressed bgr8", "bgr8; png compressed bgr8", "bgr8; png"]
)
def test_compressed_colour(form):
    assert np.array_equal(to_rgb(compressed(RGB[..., ::-1], form)), RGB)


@pytest.mark.parametrize(
    "message",
    [
        raw(MILLIMETRES, "16UC1"),
        raw(MILLIMETRES, "16UC1", padding=3, big=True),
        raw(np.nan_to_num(METRES, nan=np.inf), "32FC1"),
        compressed(MILLIMETRES, "16UC1; compressedDepth png", header=bytes(12)),
    ],
)
def test_depth_is_metres(message):
    np.testing.assert_allclose(as_metres(to_depth(message)), METRES, rtol=1e-6)


def test_compressed_float_depth_is_inverse_depth():
    header = struct.pack("<iff", 0, 1000, -100)
    message = compressed(np.array([[400, 0]], np.uint16), "32FC1; compressedDepth", header=header)
    np.testing.assert_allclose(as_metres(to_depth(message)), [[2, np.nan]])


@pytest.mark.parametrize(
    ("decode", "message", "cause"),
    [
        (to_rgb, SimpleNamespace(**vars(raw(RGB, "rgb8")) | {"data": b"abc"}), "cut short"),
        (to_rgb, raw(MILLIMETRES, "16UC1"), "16UC1"),
        (to_rgb, SimpleNamespace(format="jpeg", data=b""), "not a whole JPEG"),
        (to_depth, compressed(RGB[..., 0], "16UC1; jpeg compressed mono8", ".jpg"), "jpeg"),
        (to_depth, compressed(RGB[..., 0], "16UC1; png compressed mono8"), "8 bits"),
    ],
)
def test_what_cannot_be_decoded_is_refused_by_name(decode, message, cause):
    with pytest.raises(InputError, match=cause):
        decode(message)
