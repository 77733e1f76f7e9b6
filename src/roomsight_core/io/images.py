"""Image files as RGB arrays, turned upright by their EXIF orientation."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from roomsight_core.io.atomic import staged
from roomsight_core.types.depth import check_units, same_aspect
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.pixels import to_8_bits

HEIF_SUFFIXES = frozenset({".heic", ".heif", ".hif"})
IMAGE_SUFFIXES = HEIF_SUFFIXES | {
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".bmp",
    ".webp",
    ".tif",
    ".tiff",
    ".ppm",
    ".pgm",
    ".avif",
}
MAX_PIXELS = 80_000_000


@cache
def _register_heif() -> None:
    """On first use, since a node opens no picture files."""
    from pillow_heif import register_heif_opener

    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    _register_heif()
    try:
        with _within_limit(path) as image:
            yield image
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: not a readable image: {cause(error)}") from error


def _within_limit(file: Path | io.BytesIO) -> Image.Image:
    """Only the header is read."""
    with suppress(Image.DecompressionBombError):
        image = Image.open(file)
        if image.width * image.height <= MAX_PIXELS:
            return image
        image.close()
    raise InputError(f"over the limit of {MAX_PIXELS // 10**6} megapixels")


def inspect_image(path: Path) -> tuple[tuple[int, int], int]:
    """The stored width and height, and the EXIF orientation. Decodes, so that damage shows."""
    with _opened(path) as image:
        size = image.size
        image.draft("L", (1, 1))
        image.load()
        return size, _orientation(image)


def _orientation(image: Image.Image) -> int:
    return image.getexif().get(ExifTags.Base.Orientation, 1)


def read_image(path: Path, long_side: int | None = None) -> np.ndarray:
    """The upright picture, shrunk if it is longer than `long_side`."""
    with _opened(path) as image:
        deep_colour = image.mode.startswith("RGB") and ";16" in str(getattr(image, "tile", ""))
        if long_side:
            shrink = long_side / max(image.size)
            image.draft("RGB", (int(image.width * shrink) + 1, int(image.height * shrink) + 1))
        elif (image.format, image.mode, _orientation(image)) == ("JPEG", "RGB", 1):
            # Copying the pixels out of Pillow takes three times as long as decoding them.
            return decode_rgb(path.read_bytes())
        if deep_colour:
            # Pillow would keep only the high byte of 16-bit colour.
            image = Image.fromarray(decode_rgb(path.read_bytes(), upright=True))
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            image = Image.fromarray(to_8_bits(np.asarray(image)))
        rgb = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    return shrunk(rgb, long_side) if long_side else rgb


def write_image(path: Path, pixels: np.ndarray) -> None:
    """Whole or not at all, in the format that the file's ending names."""
    if path.suffix.lower() not in IMAGE_SUFFIXES:
        raise InputError(f"{path}: a picture's name must end in .jpg, .png or the like")
    _register_heif()
    with staged(path) as fresh:
        Image.fromarray(pixels).save(fresh, quality=90, compress_level=1)


def resized(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Bilinear, after exact halvings: nearly as smooth as area resampling, and far quicker."""
    while image.shape[1] > 2.5 * width and image.shape[0] > 2.5 * height:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return image if image.shape[:2] == (height, width) else cv2.resize(image, (width, height))


def scaled_size(width: int, height: int, long_side: int) -> tuple[int, int]:
    scale = long_side / max(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def shrunk(image: np.ndarray, long_side: int) -> np.ndarray:
    height, width = image.shape[:2]
    return resized(image, *scaled_size(width, height, min(long_side, max(width, height))))


def encode_jpeg(rgb: np.ndarray, quality: int = 90) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def decode_bytes(data: bytes | memoryview, flags: int) -> np.ndarray:
    image = None
    with suppress(OSError, SyntaxError):
        _within_limit(io.BytesIO(data))
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if image is None:
        raise InputError("the data is not a whole JPEG or PNG")
    return image


def decode_rgb(data: bytes | memoryview, upright: bool = False) -> np.ndarray:
    """JPEG or PNG bytes: as they were stored, unless `upright`."""
    flags = (
        cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | (0 if upright else cv2.IMREAD_IGNORE_ORIENTATION)
    )
    bgr = to_8_bits(decode_bytes(data, flags))
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB, dst=bgr)


def read_depth(path: Path) -> np.ndarray:
    """A 16-bit PNG's millimetres."""
    with _opened(path) as image:
        if not image.mode.startswith("I"):
            raise ValueError("depth must be 16-bit millimetres")
        return np.asarray(image).astype(np.uint16)


def read_aligned_depth(path: Path, size: tuple[int, int]) -> np.ndarray:
    """For a picture of `size`."""
    depth = read_depth(path)
    if not same_aspect(depth.shape[::-1], size):
        raise InputError(
            "{}: {}x{}, not aligned with its {}x{} picture".format(path, *depth.shape[::-1], *size)
        )
    try:
        check_units(depth)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return depth
