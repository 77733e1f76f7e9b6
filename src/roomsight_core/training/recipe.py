"""What a detector gives the training loop."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from roomsight_core.inference.input_size import InputSize
from roomsight_core.training.examples import Example


@dataclass(frozen=True)
class TrainingData:
    classes: list[str]
    examples: list[Example]
    backgrounds: list[Example]
    """The user's pictures of the room without the objects."""
    upright: bool = False
    """Orientation tells classes apart, so pictures must not be mirrored or turned."""


class Recipe(ABC):
    network: nn.Module
    """Called with uint8 images, batch x height x width x 3, it gives the deployed graph's
    `boxes` and `scores` for the first of them."""
    nms_iou: float = 0.5

    @abstractmethod
    def __init__(self, data: TrainingData, input_size: InputSize, seed: int) -> None: ...

    @staticmethod
    @abstractmethod
    def choose_input_size(fractions: np.ndarray, long_side: int) -> InputSize:
        """From each box's width and height over its image's long side, and the usual long side."""

    @abstractmethod
    def optimizers(self) -> list[torch.optim.Optimizer]:
        """At their peak learning rates."""

    @abstractmethod
    def rate(self, step: int, progress: float) -> float:
        """The share of the peak learning rate to use, with `progress` from 0 to 1."""

    @abstractmethod
    def losses(
        self, rng: np.random.Generator, progress: float, device: torch.device
    ) -> dict[str, torch.Tensor]:
        """Draw a batch and give the terms of its loss."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """For the model card."""
