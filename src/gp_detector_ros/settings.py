"""The presets. Where the paper has a symbol for a setting, it is given."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pydantic import Field, PositiveFloat, PositiveInt

from roomsight_core.pretrained.backbones import DINOV2_SMALL
from roomsight_core.training.recipe import Settings


class GpSettings(Settings):
    backbone: str
    """A timm name, of a ViT, a ResNet or a VGG."""
    weights: Path | None = None
    """The backbone's weights, in place of the hub's."""
    long_side: int = Field(default=1000, ge=64, le=4096)
    short_side: int | None = Field(default=600, ge=64)

    anchors: bool = True
    """Mesh-grid anchors, in place of Faster R-CNN's."""
    hull: bool = True
    depth_limit: bool = False
    depth_input: bool = False

    anchor_scales: list[PositiveFloat] = Field(default=[4, 8, 16, 32], min_length=1)  # s_an
    hull_tolerance: float = Field(default=1e-4, ge=0)  # T_g
    rpn_batch: PositiveInt = 512  # N_RR
    roi_batch: PositiveInt = 256  # N_RoI
    train_proposals: tuple[PositiveInt, PositiveInt] = (12_000, 2000)  # before and after NMS
    test_proposals: tuple[PositiveInt, PositiveInt] = (24_000, 1200)
    learning_rate: PositiveFloat = 1e-3
    decay_at: float = Field(default=2 / 3, gt=0, le=1)
    """The share of the training after which the learning rate falls."""


PRESETS: dict[str, dict[str, Any]] = {
    "fast": {
        "backbone": DINOV2_SMALL,
        "long_side": 266,
        "short_side": None,
        "rpn_batch": 128,
        "roi_batch": 64,
        "train_proposals": (600, 150),
        "test_proposals": (400, 64),
        "decay_at": 0.3,
    },
    "vgg16": {"backbone": "vgg16.tv_in1k"},
    "resnet101": {"backbone": "resnet101.tv_in1k", "train_proposals": (24_000, 4000)},
}


def settings_for(kind: str, preset: str, changes: dict[str, Any]) -> GpSettings:
    with_depth = {"depth_limit": True, "depth_input": preset == "fast", "hull_tolerance": 2e-4}
    return GpSettings.model_validate(
        PRESETS[preset] | (with_depth if kind == "dgp-faster" else {}) | changes
    )
