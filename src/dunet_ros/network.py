"""DUNet's shape: dense blocks on the way down, upscaled sums on the way back (section III)."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn import functional


class DenseBlock(nn.Module):
    """Each layer sees the block's input and the output of every layer before it."""

    def __init__(self, layers: Sequence[nn.Module]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        for layer in self.layers:
            features = torch.cat([features, layer(features)], 1)
        return features


class DenseUpscaled(nn.Module):
    """From images, batch x height x width x 3, to a feature map a stage, finest first.

    A stage is a dense block and its transition. Each level ends in a blend on the way back.
    """

    def __init__(
        self, stem: nn.Module, stages: Sequence[nn.Module], blends: Sequence[nn.Module]
    ) -> None:
        super().__init__()
        self.stem, self.stages, self.blends = stem, nn.ModuleList(stages), nn.ModuleList(blends)

    def forward(self, images: torch.Tensor) -> list[torch.Tensor]:
        levels = [self.stages[0](self.stem(images.permute(0, 3, 1, 2).float()))]
        for stage in self.stages[1:]:
            levels.append(stage(functional.max_pool2d(levels[-1], 2)))
        levels[-1] = self.blends[-1](levels[-1])
        for index in reversed(range(len(levels) - 1)):
            upscaled = functional.interpolate(levels[index + 1], scale_factor=2.0)
            levels[index] = self.blends[index](levels[index] + upscaled)
        return levels
