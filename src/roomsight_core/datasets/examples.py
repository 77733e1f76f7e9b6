"""Labelled pictures held in memory, no larger than training needs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2
import numpy as np

from roomsight_core.datasets.dataset import Sample
from roomsight_core.datasets.masks import decode_mask
from roomsight_core.io.images import decode_rgb, encode_jpeg, read_depth, read_image
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import GroundTruth
from roomsight_core.utils.logs import logger

RAW_BYTES = 2**30
"""Pictures beyond this much memory are held as JPEG, at a tenth of the size."""


class Example:
    def __init__(self, frame: Frame, packed: bool = False, sample: Sample | None = None) -> None:
        self._jpeg = encode_jpeg(frame.rgb, 95) if packed else None
        self._frame = replace(frame, rgb=frame.rgb[:0].copy()) if packed else frame
        self.height, self.width = frame.rgb.shape[:2]
        self.truth = frame.truth or GroundTruth()
        self.sample = sample

    @property
    def frame(self) -> Frame:
        return replace(self._frame, rgb=decode_rgb(self._jpeg)) if self._jpeg else self._frame

    @property
    def nbytes(self) -> int:
        depth = self._frame.depth
        return (
            len(self._jpeg or b"") + self._frame.rgb.nbytes + (0 if depth is None else depth.nbytes)
        )

    @property
    def collected(self) -> bool:
        return self.truth.exhaustive is not None

    def mask(self, row: int) -> np.ndarray | None:
        sample = self.sample
        if self._frame.masks:
            return self._frame.masks[row]
        if not (sample and sample.segmentations and sample.segmentations[row]):
            return None
        try:
            mask = decode_mask(sample.segmentations[row], sample.width, sample.height)
        except InputError as error:
            logger.warning(f"{sample.image}: {error}; its box is used")
            return None
        return cv2.resize(mask, (self.width, self.height), interpolation=cv2.INTER_NEAREST_EXACT)

    def masks(self) -> list[np.ndarray]:
        """An object with no mask fills its box."""
        masks = []
        for row, (x1, y1, x2, y2) in enumerate(self.truth.boxes.round().astype(int)):
            if (mask := self.mask(row)) is None:
                mask = np.zeros((self.height, self.width), np.uint8)
                mask[y1:y2, x1:x2] = 1
            masks.append(mask)
        return masks


@dataclass(frozen=True)
class TrainingData:
    classes: list[str]
    examples: list[Example]
    backgrounds: list[Example]
    """The user's pictures of the room without the objects."""
    upright: bool = False
    """Orientation tells classes apart, so pictures must not be mirrored or turned."""


def load_examples(samples: Sequence[Sample], long_side: int, depth: bool = False) -> list[Example]:
    raw_count = RAW_BYTES // ((5 if depth else 3) * long_side**2)

    def load(index: int) -> Example:
        sample = samples[index]
        rgb = read_image(sample.image, long_side)
        scale = (rgb.shape[1] / sample.width, rgb.shape[0] / sample.height)
        truth = sample.truth.with_boxes(sample.truth.boxes * (scale * 2))
        millimetres = None
        if depth and sample.depth:
            millimetres = cv2.resize(
                read_depth(sample.depth), rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT
            )
        camera = sample.camera and sample.camera.resized(rgb.shape[1], len(rgb))
        return Example(Frame(rgb, "", truth, millimetres, camera), index >= raw_count, sample)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(load, range(len(samples))))
