"""How the `fast` preset is sized and trained."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from dunet_ros.fast_loss import aligned_losses
from dunet_ros.fast_network import STRIDES, FastDUNet
from roomsight_core import boxes
from roomsight_core.inference.input_size import InputSize
from roomsight_core.training.collage import Collages
from roomsight_core.training.muon import Muon
from roomsight_core.training.recipe import Recipe, TrainingData

LONG_SIDES = (320, 1280)
SMALL_OBJECT = 20  # input pixels: the least that all but a tenth of the objects should have
SMALLEST_CROP = 128
BATCH_PIXELS = 16 * 192**2
MUON_RATE, ADAM_RATE = 0.02, 0.005
WEIGHT_DECAY = 0.02
WARM_UP_STEPS = 30


class FastRecipe(Recipe):
    network: FastDUNet

    @staticmethod
    def choose_input_size(fractions: np.ndarray, long_side: int) -> InputSize:
        needed = min(SMALL_OBJECT / np.quantile(fractions.min(1), 0.1), long_side)
        grid = InputSize(long_side=LONG_SIDES[0], multiple=STRIDES[-1])
        return grid.model_copy(update={"long_side": grid.rounded(np.clip(needed, *LONG_SIDES))})

    def __init__(self, data: TrainingData, input_size: InputSize, seed: int) -> None:
        self.network = FastDUNet(len(data.classes))
        lengths = input_size.long_side * np.concatenate(
            [
                boxes.sizes(one.truth.boxes).max(1) / max(one.width, one.height)
                for one in data.examples
            ]
        )
        # Crops just large enough for the large objects waste the least time on empty floor.
        wanted = np.clip(1.25 * np.quantile(lengths, 0.9), SMALLEST_CROP, input_size.long_side)
        self.crop = input_size.rounded(wanted)
        self.tile = max(48.0, float(np.median(lengths)))
        self.batch = max(4, BATCH_PIXELS // self.crop**2)
        self.collages = Collages(data, input_size.long_side, self.crop, seed)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        kernels = [weight for weight in self.network.body.parameters() if weight.ndim > 1]
        others = [weight for weight in self.network.body.parameters() if weight.ndim == 1]
        others += self.network.heads.parameters()
        return [
            Muon(kernels, MUON_RATE, WEIGHT_DECAY),
            torch.optim.AdamW(others, ADAM_RATE, (0.9, 0.99), weight_decay=0, fused=True),
        ]

    def rate(self, step: int, progress: float) -> float:
        return min(1, (step + 1) / WARM_UP_STEPS) * (1 - progress)

    def losses(
        self, rng: np.random.Generator, progress: float, device: torch.device
    ) -> dict[str, torch.Tensor]:
        images = np.empty((self.batch, self.crop, self.crop, 3), np.uint8)
        rows = [torch.from_numpy(self.collages.draw(rng, image, self.tile)) for image in images]
        # The extra row keeps the shape valid when no crop has an object.
        truth = pad_sequence([*rows, torch.zeros(1, 5)], True, -1)[:-1]
        outputs = self.network.predict(torch.from_numpy(images).to(device))
        with torch.autocast(device.type, enabled=False):
            return aligned_losses(*outputs, truth.to(device))

    def settings(self) -> dict[str, Any]:
        return {"crop": self.crop, "batch": self.batch, "optimiser": "Muon and AdamW"}
