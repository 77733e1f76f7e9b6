"""COCO's `segmentation` values."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from pycocotools import mask as rle


def encode_mask(mask: np.ndarray) -> dict[str, Any]:
    encoded: Any = rle.encode(np.asfortranarray(mask, np.uint8))
    return {"size": encoded["size"], "counts": encoded["counts"].decode()}


def decode_mask(segmentation: Any, width: int, height: int) -> np.ndarray:
    """From polygons, or run lengths in either form."""
    if isinstance(segmentation, list):
        segmentation = rle.merge(rle.frPyObjects(segmentation, height, width))
    elif isinstance(segmentation["counts"], list):
        segmentation = rle.frPyObjects(segmentation, *segmentation["size"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return np.ascontiguousarray(rle.decode(segmentation))
