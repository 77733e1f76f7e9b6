"""A timm network cut into Faster R-CNN's backbone, and the layers that run on each RoI."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import timm
import torch
from timm.layers import freeze_batch_norm_2d
from torch import nn

from roomsight_core.pretrained.backbones import Backbone, Transformer, timm_model
from roomsight_core.types.errors import InputError, argument


class Convolutional(Backbone):
    def __init__(self, model: Any, fixed: list[nn.Module], tuned: list[nn.Module]) -> None:
        super().__init__(model)
        self.layers = nn.Sequential(nn.Sequential(*fixed).requires_grad_(False), *tuned)
        with torch.no_grad():
            self.channels = self.layers(torch.zeros(1, 3, 32, 32)).shape[1]

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.layers(self.normalised(images))


def load_backbone(name: str, weights: Path | None) -> tuple[Backbone, nn.Module | None]:
    """Also the layers after it, which the paper runs on each 7 x 7 RoI; a ViT has none."""
    model = timm_model(name, weights, f"give the file as `weights` in {argument('set')}")
    if isinstance(model, timm.models.VGG):
        pools = [i for i, layer in enumerate(model.features) if isinstance(layer, nn.MaxPool2d)]
        layers = list(freeze_batch_norm_2d(model.features))[: pools[-1]]
        # Training starts at conv3_1.
        backbone = Convolutional(model, layers[: pools[1] + 1], layers[pools[1] + 1 :])
        return backbone, _as_linear(model.pre_logits)
    if isinstance(model, timm.models.ResNet):
        model = freeze_batch_norm_2d(model)
        stem = [model.conv1, model.bn1, model.act1, model.maxpool, model.layer1]
        for layer in model.layer4.modules():
            if isinstance(layer, nn.Conv2d):
                layer.stride = (1, 1)
        trunk = nn.Sequential(model.layer4, nn.AdaptiveAvgPool2d(1), nn.Flatten())
        return Convolutional(model, stem, [model.layer2, model.layer3]), trunk
    if isinstance(model, timm.models.VisionTransformer):
        return Transformer(model), None
    raise InputError(f"backbone {name!r} is not a ViT, a ResNet or a VGG")


def _as_linear(mlp: Any) -> nn.Module:
    """timm keeps fc6 and fc7 as convolutions, which are slow on a batch of single cells."""
    layers: list[nn.Module] = [nn.Flatten()]
    for convolution in (mlp.fc1, mlp.fc2):
        linear = nn.Linear(convolution.weight[0].numel(), convolution.out_channels, device="meta")
        linear.weight, linear.bias = nn.Parameter(convolution.weight.flatten(1)), convolution.bias
        layers += [linear, nn.ReLU(), nn.Dropout(0.5)]
    return nn.Sequential(*layers)
