"""What lies between a backbone and the classes of its RoIs."""

from __future__ import annotations

import torch
from torch import nn
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor
from torchvision.ops import roi_align

from roomsight_core.inference.depth_features import DEPTH_CHANNELS

PAPER_GRID = 7  # bins a side of an RoI
WIDTH = 128  # channels of the neck
GRID = 5  # bins a side, in the light head
CONTEXT = 1.25  # a light head sees this much more than its RoI
HIDDEN = 512  # units
DROPOUT = 0.1
DEPTH_WIDTH = 32  # channels


class PaperHead(nn.Module):
    """Faster R-CNN's: the backbone's own last layers on each RoI, and a box for each class."""

    def __init__(self, trunk: nn.Module, channels: int, stride: int, classes: int) -> None:
        super().__init__()
        self.trunk, self.stride = trunk, stride
        with torch.no_grad():
            width = trunk(torch.zeros(1, channels, PAPER_GRID, PAPER_GRID)).shape[1]
        self.predictor = FastRCNNPredictor(width, classes + 1)
        nn.init.normal_(self.predictor.cls_score.weight, std=0.01)
        nn.init.normal_(self.predictor.bbox_pred.weight, std=0.001)

    def forward(self, features: torch.Tensor, rois: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """`rois` is batch x count x 4. Gives logits and offsets, one row an RoI."""
        images = torch.arange(rois.shape[0], device=rois.device).float()
        indexed = torch.cat([images[:, None, None].expand_as(rois[..., :1]), rois], 2).flatten(0, 1)
        pooled = roi_align(features, indexed, PAPER_GRID, 1 / self.stride, 2, aligned=True)
        return self.predictor(self.trunk(pooled))


def _convolution(inputs: int, outputs: int) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


class Neck(nn.Module):
    """Narrows frozen features, and mixes depth in if the network takes it."""

    def __init__(self, channels: int, depth: bool) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout2d(DROPOUT), nn.Conv2d(channels, WIDTH, 1))
        self.depth = None
        if depth:
            # Depth comes at twice the features' resolution.
            halve = nn.Conv2d(DEPTH_WIDTH, WIDTH, 3, 2, 1)
            self.depth = nn.Sequential(_convolution(DEPTH_CHANNELS, DEPTH_WIDTH), halve)
        self.mix = nn.Sequential(_convolution(WIDTH, WIDTH), nn.Conv2d(WIDTH, WIDTH, 1))

    def forward(self, features: torch.Tensor, cells: torch.Tensor | None) -> torch.Tensor:
        features = self.narrow(features)
        if self.depth and cells is not None:
            features = features + self.depth(cells.permute(0, 3, 1, 2))
        return features + self.mix(features)


class LightHead(nn.Module):
    """Two small layers on each RoI's features and size, and one box for all classes."""

    def __init__(self, stride: int, classes: int) -> None:
        super().__init__()
        self.stride, self.classes = stride, classes
        self.look = nn.Linear(WIDTH * GRID**2, HIDDEN)
        self.size = nn.Linear(2, HIDDEN)
        self.trunk = nn.Sequential(
            nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(HIDDEN, HIDDEN), nn.ReLU()
        )
        self.scores, self.offsets = nn.Linear(HIDDEN, classes + 1), nn.Linear(HIDDEN, 4)

    def forward(self, features: torch.Tensor, rois: torch.Tensor) -> tuple[torch.Tensor, ...]:
        cells = rois / self.stride
        middles, sizes = (cells[..., :2] + cells[..., 2:]) / 2, cells[..., 2:] - cells[..., :2]
        pooled = pool(features, middles, sizes * CONTEXT).flatten(2)
        hidden = self.trunk(self.look(pooled) + self.size((sizes / 4 + 0.1).log())).flatten(0, 1)
        return self.scores(hidden), self.offsets(hidden).repeat(1, self.classes + 1)


def pool(features: torch.Tensor, middles: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
    """Batch x RoIs x GRID x GRID x channels: the mean of the cells under each bin.

    This is RoIAlign as two matrix products, which on a CPU is several times quicker both ways.
    """
    batch, channels, rows, columns = features.shape
    steps = (torch.arange(GRID, device=features.device) + 0.5) / GRID - 0.5

    def weights(axis: int, count: int) -> torch.Tensor:
        size = sizes[..., axis, None]
        centres = (middles[..., axis, None] + size * steps)[..., None]
        width = (size / GRID).clamp(min=1)[..., None]
        distance = (torch.arange(count, device=features.device) + 0.5 - centres).abs()
        return ((width + 1) / 2 - distance).clamp(0, 1) / width

    by_row = features.permute(0, 2, 3, 1).reshape(batch, rows, columns * channels)
    strips = weights(1, rows).flatten(1, 2) @ by_row
    return weights(0, columns)[:, :, None] @ strips.reshape(batch, -1, GRID, columns, channels)
