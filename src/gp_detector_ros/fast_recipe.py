"""The `fast` preset: a light detector on a frozen backbone.

The backbone is most of the cost and never changes, so each step runs it on one new view and trains
on that view and on others whose features were kept.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import torch

from gp_detector_ros import heads
from gp_detector_ros.network import FasterRcnn
from gp_detector_ros.recipe import GpRecipe
from gp_detector_ros.views import View, Views

BATCH = 8  # views: one new, the others kept
MEMORY, MIN_KEPT = 2 * 2**30, 2**28  # bytes: for the examples and the kept views; for the views
NO_DEPTH_SHARE = 0.25  # of views, so that the model works when depth is missing
WEIGHT_DECAY = 0.05
WARM_UP_STEPS = 50


class FastRecipe(GpRecipe):
    quantized = ("backbone",)

    def build(self) -> FasterRcnn:
        width, height = map(self.input_size.rounded, self.usual_size)
        self.views = Views(
            self.data.classes, self.input_size, (width, height), not self.data.upright
        )
        backbone, self.trunk = self.backbone.requires_grad_(False), None
        shape = height // backbone.stride, width // backbone.stride, backbone.channels
        room = max(MEMORY - sum(example.nbytes for example in self.data.examples), MIN_KEPT)
        view_bytes = 2 * math.prod(shape) + (3 * width * height if self.needs_depth else 0)
        # One block, used as a ring: thousands of long-lived pieces would fragment the heap.
        self.features = torch.empty(room // view_bytes, *shape, dtype=torch.bfloat16)
        self.kept: dict[int, View] = {}
        self.made = 0
        self.waiting: list[int] = []
        return FasterRcnn(
            backbone,
            heads.Neck(backbone.channels, self.settings.depth_input),
            self.proposal_network(heads.WIDTH, backbone.stride),
            heads.LightHead(backbone.stride, len(self.data.classes)),
            *self.settings.test_proposals,
        )

    def optimizers(self) -> list[torch.optim.Optimizer]:
        weights = [weight for weight in self.network.parameters() if weight.requires_grad]
        rate = self.settings.learning_rate
        return [
            torch.optim.AdamW(weights, rate, (0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True)
        ]

    def rate(self, step: int, progress: float) -> float:
        decay = (1 - progress) / (1 - self.settings.decay_at + 1e-9)
        return min(1, (step + 1) / WARM_UP_STEPS) * min(1, decay)

    @torch.no_grad()
    def keep_another(self, rng: np.random.Generator, device: torch.device) -> int:
        """Returns its slot. Every example has its turn before any has a second."""
        self.waiting = self.waiting or rng.permutation(len(self.data.examples)).tolist()
        view = self.views(rng, self.background(rng) or self.data.examples[self.waiting.pop()])
        features = self.backbone(torch.from_numpy(view.image[None]).to(device))[0]
        slot, self.made = self.made % len(self.features), self.made + 1
        self.features[slot] = features.permute(1, 2, 0)
        self.kept[slot] = replace(view, image=np.broadcast_to(np.uint8(0), view.image.shape))
        return slot

    def losses(
        self, rng: np.random.Generator, device: torch.device, progress: float
    ) -> dict[str, torch.Tensor]:
        slots = [
            self.keep_another(rng, device),
            *rng.integers(len(self.kept), size=BATCH - 1).tolist(),
        ]
        views = [self.kept[slot] for slot in slots]
        features = self.features[slots].to(device).permute(0, 3, 1, 2)
        cells = None
        if self.settings.depth_input:
            stacked = np.stack([view.geometry for view in views])  # type: ignore[misc]
            stacked[rng.random(BATCH) < NO_DEPTH_SHARE] = 0
            cells = torch.from_numpy(stacked).to(device)
        assert self.network.neck
        precise = features if torch.is_autocast_enabled(device.type) else features.float()
        return self.stage_losses(rng, self.network.neck(precise, cells), views)

    def release(self) -> None:
        del self.features, self.kept
