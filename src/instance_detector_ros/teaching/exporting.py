"""DINOv2-S as an ONNX graph."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from instance_detector_ros.features import PATCH
from roomsight_core.export.graphs import export_graph
from roomsight_core.io.atomic import staged
from roomsight_core.pretrained.backbones import DINOV2_SMALL, Transformer, timm_model

NATIVE_GRID = 37  # cells a side of DINOv2's own position embedding


class _PatchTokens(nn.Module):
    """The last block's, after the model's own norm: batch x rows x columns x channels."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.transformer, self.norm = Transformer(model, NATIVE_GRID), model.norm

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        both = self.transformer(image).permute(0, 2, 3, 1)
        return both[..., self.transformer.channels // 2 :] * self.norm.weight + self.norm.bias


def export_backbone(path: Path) -> None:
    with torch.random.fork_rng([]):
        model = timm_model(DINOV2_SMALL, None, "copy ~/.cache/roomsight from another machine")
    example = {"image": np.zeros((2, 16 * PATCH, 12 * PATCH, 3), np.uint8)}
    axes = {
        "image": {0: "batch", 1: "height", 2: "width"},
        "tokens": {0: "batch", 1: "rows", 2: "columns"},
    }
    with staged(path) as fresh:
        export_graph(_PatchTokens(model), example, axes, fresh)
