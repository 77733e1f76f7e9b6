"""The `vgg16` and `resnet101` presets: the paper's networks, fine-tuned on one image a step."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from gp_detector_ros.heads import PaperHead
from gp_detector_ros.network import FasterRcnn
from gp_detector_ros.recipe import GpRecipe
from gp_detector_ros.views import Views
from roomsight_core.types.errors import InputError

MOMENTUM = 0.9
WEIGHT_DECAY = 5e-4


class PaperRecipe(GpRecipe):
    nms_iou = 0.3
    quantized = ("backbone", "head.trunk")

    def __init__(self, kind: str, preset: str, changes: dict[str, Any]) -> None:
        super().__init__(kind, preset, changes)
        if self.settings.depth_input:
            raise InputError("only the fast preset takes depth as an input")

    def build(self) -> FasterRcnn:
        if self.trunk is None:
            raise InputError("this preset needs a VGG or a ResNet; a ViT runs in the fast preset")
        self.views = Views(self.data.classes, self.input_size, None, not self.data.upright)
        channels, stride = self.backbone.channels, self.backbone.stride
        head = PaperHead(self.trunk, channels, stride, len(self.data.classes))
        proposals = self.proposal_network(channels, stride)
        return FasterRcnn(self.backbone, None, proposals, head, *self.settings.test_proposals)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        weights = [weight for weight in self.network.parameters() if weight.requires_grad]
        rate = self.settings.learning_rate
        return [torch.optim.SGD(weights, rate, MOMENTUM, weight_decay=WEIGHT_DECAY)]

    def rate(self, step: int, progress: float) -> float:
        return 1.0 if progress < self.settings.decay_at else 0.1

    def losses(
        self, rng: np.random.Generator, device: torch.device, progress: float
    ) -> dict[str, torch.Tensor]:
        examples = self.data.examples
        view = self.views(rng, self.background(rng) or examples[rng.integers(len(examples))])
        features = self.backbone(torch.from_numpy(view.image[None]).to(device))
        return self.stage_losses(rng, features, [view])
