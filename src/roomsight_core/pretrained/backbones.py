"""Pretrained timm networks, from uint8 images (batch x height x width x 3) to a feature map."""

from __future__ import annotations

import pickle
from pathlib import Path
from typing import Any

import timm
import torch
from safetensors import SafetensorError
from timm.layers import resample_abs_pos_embed
from torch import nn
from torch.nn import functional

from roomsight_core.pretrained.hub import WEIGHTS_FILE, hub_file
from roomsight_core.types.errors import InputError, cause

DINOV2_SMALL = "vit_small_patch14_reg4_dinov2.lvd142m"
POSITION_GRID = 24  # cells a side: about a small input's


class Backbone(nn.Module):
    mean: torch.Tensor
    deviation: torch.Tensor
    channels: int
    stride = 16

    def __init__(self, model: Any) -> None:
        super().__init__()
        for name, field in (("mean", "mean"), ("deviation", "std")):
            self.register_buffer(name, 255 * torch.tensor(model.pretrained_cfg[field]), False)

    def normalised(self, images: torch.Tensor) -> torch.Tensor:
        return ((images.float() - self.mean) / self.deviation).permute(0, 3, 1, 2)


class Transformer(Backbone):
    """The patch tokens of the last block and of one two thirds of the way, side by side."""

    positions: torch.Tensor
    prefix: torch.Tensor

    def __init__(self, model: Any, position_grid: int = POSITION_GRID) -> None:
        super().__init__(model)
        self.patches, self.blocks = model.patch_embed.proj, model.blocks
        self.stride, self.channels = model.patch_embed.patch_size[0], 2 * model.embed_dim
        self.norm = nn.LayerNorm(model.embed_dim, elementwise_affine=False)
        tokens = [token for token in (model.cls_token, model.reg_token) if token is not None]
        prefix = torch.cat([model.pos_embed[:, :0], *tokens], 1).detach()
        positions = model.pos_embed.detach()
        if not model.no_embed_class:
            prefix, positions = (
                prefix + positions[:, : prefix.shape[1]],
                positions[:, prefix.shape[1] :],
            )
        # ONNX cannot resize with antialiasing, so most of the shrinking is done here, once.
        grid = resample_abs_pos_embed(positions, [position_grid] * 2, num_prefix_tokens=0)
        self.register_buffer("prefix", prefix)
        self.register_buffer("positions", grid.mT.reshape(1, -1, position_grid, position_grid))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        grid = self.patches(self.normalised(images))
        grid = grid + functional.interpolate(self.positions, grid.shape[2:], mode="bilinear")
        tokens = torch.cat(
            [self.prefix.expand(grid.shape[0], -1, -1), grid.flatten(2).transpose(1, 2)], 1
        )
        taps = []
        for depth, block in enumerate(self.blocks, 1):
            tokens = block(tokens)
            if depth in (2 * len(self.blocks) // 3, len(self.blocks)):
                taps.append(self.norm(tokens[:, self.prefix.shape[1] :]))
        features = torch.cat(taps, 2).reshape(-1, grid.shape[2], grid.shape[3], self.channels)
        return features.permute(0, 3, 1, 2)


def timm_model(name: str, weights: Path | None, otherwise: str) -> Any:
    """`otherwise` is what the user can do if the weights cannot be downloaded."""
    if not timm.is_model(name):
        raise InputError(f"timm has no backbone {name!r}")
    if weights and not weights.is_file():
        raise InputError(f"{weights}: no such file")
    try:
        repository = "" if weights else str(timm.get_pretrained_cfg_value(name, "hf_hub_id"))
    except RuntimeError as error:
        raise InputError(f"timm has no weights for {name!r}; {otherwise}") from error
    file = str(weights or hub_file(repository, WEIGHTS_FILE, otherwise))
    try:
        return timm.create_model(name, pretrained=True, pretrained_cfg_overlay={"file": file})
    except (RuntimeError, KeyError, SafetensorError, pickle.UnpicklingError) as error:
        raise InputError(f"{file}: not the weights of {name}: {cause(error)[:200]}") from error
