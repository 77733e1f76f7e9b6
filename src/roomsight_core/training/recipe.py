"""What a detector gives the training loop."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict
from torch import nn

from roomsight_core.datasets.examples import TrainingData
from roomsight_core.inference.input_size import InputSize

MIN_STEPS, STEPS_AN_EXAMPLE = 2000, 6


class Settings(BaseModel):
    """What the user can change in a preset."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Recipe(ABC):
    """The methods are called in the order of their definitions."""

    settings: Settings
    network: nn.Module
    """Called with `InputSize.inputs`, it gives the deployed graph's `boxes` and `scores`."""
    nms_iou: float = 0.5
    needs_depth: bool = False
    takes_open_labels: bool = False
    """Whether its loss leaves alone a class that may be in a picture unlabelled."""
    quantized: tuple[str, ...] = ()
    """The names of the modules to quantise, if not all."""

    @abstractmethod
    def __init__(self, kind: str, preset: str, changes: dict[str, Any]) -> None:
        """`changes` are the user's settings."""

    @abstractmethod
    def choose_input_size(self, fractions: np.ndarray, long_side: int) -> InputSize:
        """From each box's width and height over its image's long side, and the usual long side."""

    @abstractmethod
    def prepare(self, data: TrainingData, input_size: InputSize, seed: int) -> None:
        """Build `network`, and whatever draws its batches."""

    def steps_needed(self, data: TrainingData) -> int:
        """With no budget given."""
        return max(MIN_STEPS, STEPS_AN_EXAMPLE * len(data.examples))

    def split(self) -> int:
        """From now on, draw only a part of each batch. Returns the number of parts, which run side
        by side on a CPU: a small network gains little from several threads within one operation."""
        return 1

    @abstractmethod
    def optimizers(self) -> list[torch.optim.Optimizer]:
        """At their peak learning rates."""

    @abstractmethod
    def rate(self, step: int, progress: float) -> float:
        """The share of the peak learning rate to use, with `progress` from 0 to 1."""

    @abstractmethod
    def losses(
        self, rng: np.random.Generator, device: torch.device, progress: float
    ) -> dict[str, torch.Tensor]:
        """Draw a batch and give the terms of its loss."""

    def release(self) -> None:  # noqa: B027
        """Free what only fitting needs, to make room for the export."""

    def report_priors(self, folder: Path) -> dict[str, Any]:
        """Draw the priors in the model's folder, and give them for its card."""
        return {}
