"""Labelled pictures held in memory, no larger than training needs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from roomsight_core.datasets.dataset import Sample
from roomsight_core.detections import Detections
from roomsight_core.images import decode_rgb, encode_jpeg, read_image

RAW_BYTES = 2**30
"""Pictures beyond this much memory are held as JPEG, at a tenth of the size."""


class Example:
    def __init__(self, rgb: np.ndarray, truth: Detections | None = None, packed: bool = False):
        self._pixels = encode_jpeg(rgb, 95) if packed else rgb
        self.height, self.width = rgb.shape[:2]
        self.truth = truth or Detections()

    @property
    def rgb(self) -> np.ndarray:
        return decode_rgb(self._pixels) if isinstance(self._pixels, bytes) else self._pixels


def load_examples(samples: Sequence[Sample], long_side: int) -> list[Example]:
    raw_count = RAW_BYTES // (3 * long_side**2)

    def load(index: int) -> Example:
        sample = samples[index]
        rgb = read_image(sample.image, long_side)
        scale = (rgb.shape[1] / sample.width, rgb.shape[0] / sample.height)
        truth = sample.truth.with_boxes(sample.truth.boxes * (scale * 2))
        return Example(rgb, truth, packed=index >= raw_count)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(load, range(len(samples))))
