"""SAM 2.1 on a small crop, with a memory that its caller keeps.

The model is made for whole frames at 1024 px. One object needs far less: a crop a few times its
size, at a fraction of the pixels.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from roomsight_core.inference.input_size import Inputs
from roomsight_core.io.images import resized

SIDE = 320  # with less, masks of real objects leak into what touches them
MEMORIES = 2  # recent ones that the model attends to, beside the drawn one

Network = Callable[[Inputs], Sequence[np.ndarray]]


@dataclass(frozen=True)
class ImageEmbedding:
    """The encoded part of a frame."""

    window: np.ndarray
    """x1, y1, x2, y2, in whole pixels of the frame."""
    maps: Inputs


@dataclass(frozen=True)
class MaskPrediction:
    logits: np.ndarray
    """Of the mask, at a quarter of the view's side."""
    quality: float
    """The IoU that the model expects of it."""
    presence: float
    """A logit: above 0, the object is in view."""
    pointer: np.ndarray


@dataclass(frozen=True)
class Memory:
    features: np.ndarray
    pointer: np.ndarray


class Sam:
    """`networks` are those of `sam_networks`, in any runtime."""

    def __init__(self, networks: Mapping[str, Network]) -> None:
        self._networks = networks

    def embed(self, rgb: np.ndarray, window: np.ndarray) -> ImageEmbedding:
        x1, y1, x2, y2 = window
        image = np.array(resized(rgb[y1:y2, x1:x2], SIDE, SIDE)[None])
        fine, middle, features = self._networks["embed"]({"image": image})
        return ImageEmbedding(window, {"fine": fine, "middle": middle, "features": features})

    def from_box(self, view: ImageEmbedding, box: np.ndarray) -> list[MaskPrediction]:
        """`box` is in the frame's pixels."""
        low, high = view.window.reshape(2, 2)
        corners = (box.reshape(2, 2) - low) / (high - low) * SIDE
        return self._predict("from_box", view.maps | {"box": corners.astype(np.float32)})

    def from_memory(self, view: ImageEmbedding, memories: Sequence[Memory]) -> list[MaskPrediction]:
        """The drawn one, then the newest. If there are too few, the last is repeated."""
        ages = np.arange(1 + MEMORIES).clip(max=len(memories) - 1)
        inputs = {
            "memories": np.stack([memories[age].features for age in ages]),
            "pointers": np.stack([memories[age].pointer for age in ages]),
            "ages": ages,
        }
        return self._predict("from_memory", view.maps | inputs)

    def _predict(self, network: str, inputs: Inputs) -> list[MaskPrediction]:
        logits, qualities, presence, pointers = self._networks[network](inputs)
        return [
            MaskPrediction(mask, quality.item(), presence.item(), pointer)
            for mask, quality, pointer in zip(logits, qualities, pointers, strict=True)
        ]

    def encode_memory(
        self, view: ImageEmbedding, mask: np.ndarray, prediction: MaskPrediction
    ) -> Memory:
        """`mask` covers the view's window."""
        shares = cv2.resize(mask.astype(np.float32), (SIDE, SIDE))
        (features,) = self._networks["memorise"](
            {"features": view.maps["features"], "mask": shares}
        )
        return Memory(features, prediction.pointer)
