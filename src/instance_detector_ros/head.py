"""What is learnt of the objects: a classifier of patches, and each view as a template."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np

from instance_detector_ros.features import CHANNELS, unit
from roomsight_core.types.errors import InputError, cause

NEAREST_VIEWS = 3  # whose likeness is averaged
TEMPERATURE = 2  # the classifier is too sure of itself, having seen mostly pasted objects


@dataclass(frozen=True)
class Head:
    hidden_weight: np.ndarray
    hidden_bias: np.ndarray
    class_weight: np.ndarray
    class_bias: np.ndarray
    background: np.ndarray
    """The mean token of everything else. Likeness is measured from there."""
    prototypes: np.ndarray
    """Classes x parts x channels: the unit tokens of each object's typical patches."""
    templates: np.ndarray
    """The pooled features of each taught view, and of each rejected detection."""
    template_classes: np.ndarray
    template_rejected: np.ndarray

    def presence(self, features: np.ndarray) -> np.ndarray:
        """From 0 to 1, for each patch and class. The classifier knows the object from what it has
        been shown; the likeness to a part of the object keeps out what it has not."""
        rows = features.reshape(-1, features.shape[-1]).astype(np.float32, copy=False)
        hidden = np.maximum(product(rows, self.hidden_weight) + self.hidden_bias, 0)
        logits = product(hidden, self.class_weight) + self.class_bias
        tokens = unit(rows[:, :CHANNELS] - self.background)
        cosines = product(tokens, self.prototypes.reshape(-1, CHANNELS))
        nearest = cosines.reshape(*logits.shape, -1).max(2).clip(0)
        sigmoid = (1 + np.tanh(logits / TEMPERATURE / 2)) / 2
        return (sigmoid * nearest**2).reshape(*features.shape[:-1], -1)

    def likeness(self, features: np.ndarray, label: int) -> float:
        """Of an object's pooled features to a class, in shape and in colour, from 0 to 1."""
        mine = self.template_classes == label
        templates, rejected = self.templates[mine], self.template_rejected[mine]
        shapes = (
            unit(templates[:, :CHANNELS] - self.background)
            * unit(features[:CHANNELS] - self.background)
        ).sum(1)
        # The square of the two histograms' Bhattacharyya coefficient.
        roots = unit(np.sqrt(templates[:, CHANNELS:])) * unit(np.sqrt(features[CHANNELS:]))
        colours = roots.sum(1) ** 2
        taught = (
            max(0, np.sort(shapes[~rejected])[-NEAREST_VIEWS:].mean()) * colours[~rejected].max()
        )
        # What is more like something that the user rejected loses by as much.
        return float(max(0, taught - max(0, (shapes * colours)[rejected].max(initial=0) - taught)))

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Head:
        try:
            with np.load(path) as arrays:
                return cls(**arrays)
        except (OSError, ValueError, TypeError, EOFError, BadZipFile) as error:
            raise InputError(f"{path}: missing or damaged: {cause(error)}") from error


def product(rows: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """`rows @ weight.T`, by OpenCV: NumPy's BLAS threads would spin on, and slow the backbone."""
    return cv2.gemm(rows, weight, 1, np.empty(0), 0, flags=cv2.GEMM_2_T)
