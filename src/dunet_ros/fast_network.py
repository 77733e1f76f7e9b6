"""The `fast` preset's network: narrow, anchor-free, and ordered so that batch norm folds away."""

from __future__ import annotations

import math

import torch
from torch import nn

from dunet_ros.network import DenseBlock, DenseUpscaled

STRIDES = (8, 16, 32, 64)
LAYERS = (1, 4, 4, 1)  # in each dense block
STEM = 32  # channels
GROWTHS = (32, 48, 64, 32)  # channels that a layer of each block adds
BOTTLENECK = 32  # channels
WIDTH = 64  # channels
OBJECT_PRIOR = 0.01  # an untrained cell's total score, as in RetinaNet
FIRST_REACH, REACH_SCALE = 2.25, 1.5  # strides, from a cell to a side: untrained, and for each unit


def _unit(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Blend(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(_unit(WIDTH, BOTTLENECK, 1), _unit(BOTTLENECK, WIDTH, 3))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features + self.layers(features)


def _stage(count: int, growth: int) -> nn.Sequential:
    layers = [
        nn.Sequential(_unit(WIDTH + index * growth, growth, 1), _unit(growth, growth, 3))
        for index in range(count)
    ]
    return nn.Sequential(DenseBlock(layers), _unit(WIDTH + count * growth, WIDTH, 1))


class FastDUNet(nn.Module):
    """Without `fine`, the way back up stops one level short, which saves a sixth of the work."""

    def __init__(self, classes: int, fine: bool = True) -> None:
        super().__init__()
        self.strides = STRIDES if fine else STRIDES[1:]
        # Going to stride 4 in one step skips the half-size map, the costliest one to train.
        stem = nn.Sequential(_unit(3, STEM, 6, 4), _unit(STEM, WIDTH, 3, 2))
        stages = [_stage(*pair) for pair in zip(LAYERS, GROWTHS, strict=True)]
        if not fine:
            stem.extend([stages.pop(0), nn.MaxPool2d(2)])
        blends = [*(_Blend() for _ in self.strides[1:]), nn.Identity()]
        self.body = DenseUpscaled(stem, stages, blends)
        self.heads = nn.ModuleList(nn.Conv2d(WIDTH, 4 + classes, 1) for _ in self.strides)
        for name, weight in self.heads.named_parameters():
            nn.init.normal_(weight, std=0.01)
            if name.endswith("bias"):
                nn.init.constant_(weight[4:], math.log(OBJECT_PRIOR / classes))

    def predict(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Boxes (batch x 4 x cells), logits (batch x classes x cells), and each cell's x, y and
        stride (3 x cells)."""
        # Centred but not scaled: the first batch norm absorbs the scale, and bf16 and int8 both
        # hold these values exactly.
        levels = self.body(images.float() - 128)
        raw = [head(level).flatten(2) for head, level in zip(self.heads, levels, strict=True)]
        cells = torch.cat([_cells(*pair) for pair in zip(levels, self.strides, strict=True)], 1)
        outputs = torch.cat(raw, 2).float()
        reach = (FIRST_REACH + REACH_SCALE * outputs[:, :4]) * cells[2:]
        low = cells[:2] - reach[:, :2]
        high = torch.maximum(cells[:2] + reach[:, 2:], low + 1)
        return torch.cat([low, high], 1), outputs[:, 4:], cells

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        boxes, logits, _ = self.predict(images)
        return boxes[0].T, logits[0].sigmoid().T


def _cells(level: torch.Tensor, stride: int) -> torch.Tensor:
    rows, columns = (torch.arange(length, device=level.device) for length in level.shape[2:])
    ys, xs = (axis.flatten().float() + 0.5 for axis in torch.meshgrid(rows, columns, indexing="ij"))
    return torch.stack([xs, ys, torch.ones_like(xs)]) * stride
