"""COCO's `segmentation` values."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np
from pycocotools import mask as rle

from roomsight_core.io.images import MAX_PIXELS
from roomsight_core.types.errors import InputError, cause


def encode_mask(mask: np.ndarray) -> dict[str, Any]:
    encoded: Any = rle.encode(np.asfortranarray(mask, np.uint8))
    return {"size": encoded["size"], "counts": encoded["counts"].decode()}


def decode_mask(segmentation: Any, width: int, height: int) -> np.ndarray:
    """From polygons, or run lengths in either form."""
    try:
        return _decoded(segmentation, width, height)
    except Exception as error:  # pycocotools raises the base class itself.
        raise InputError(f"not a valid segmentation: {cause(error)}") from error


def _decoded(segmentation: Any, width: int, height: int) -> np.ndarray:
    if isinstance(segmentation, list):
        # Drawing a polygon takes memory in proportion to its length.
        polygons = [np.clip(each, 0, max(width, height)).tolist() for each in segmentation]
        segmentation = rle.merge(rle.frPyObjects(polygons, height, width))
    elif not 0 < math.prod(segmentation["size"]) <= MAX_PIXELS:
        raise ValueError(f"its size is {segmentation['size']}")
    elif isinstance(segmentation["counts"], list):
        segmentation = rle.frPyObjects(segmentation, *segmentation["size"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return np.ascontiguousarray(rle.decode(segmentation))
