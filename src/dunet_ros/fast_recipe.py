"""How the `fast` preset is sized and trained."""

from __future__ import annotations

from collections import deque
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch.nn.utils.rnn import pad_sequence

from dunet_ros.fast_loss import aligned_losses, false_positives, unknown_logits
from dunet_ros.fast_network import STRIDES, FastDUNet
from roomsight_core.augment.collage import MILD, OPEN, Collages
from roomsight_core.datasets.examples import TrainingData
from roomsight_core.inference.input_size import InputSize
from roomsight_core.training.muon import Muon
from roomsight_core.training.recipe import Recipe, Settings
from roomsight_core.types.boxes import sizes

LONG_SIDES = (320, 1280)  # pixels: the range of the input
SMALL_OBJECT = 20  # input pixels: the least that all but a tenth of the objects should have
LARGE_OBJECT = 32  # input pixels: if they have this much, the finest level is left out
MIN_CROP = 128  # pixels: two of the coarsest cells
BATCH_PIXELS = 16 * 192**2  # the same for every size of crop, so that steps cost the same
SHARDS = 2  # of a batch, on a CPU
MUON_RATE, ADAM_RATE = 0.03, 0.025
WEIGHT_DECAY = 0.04
MILD_SHARE = 0.3  # of the training, at its end: crops are more like the photos
FIRST_STEPS, STEPS_A_CLASS, MAX_STEPS = 900, 400, 30_000
PASTED_STEPS = 2  # times as many for collected objects, which are shown in every size
WARM_UP_STEPS, DECAY_SHARE = 30, 0.6  # the second is of the training
WIDE_SHARE, WIDE_SHARE_WITH_CUTOUTS = 0.1, 0.25  # of steps: larger crops, for wide surroundings
TILE = 0.85  # of the usual object's length: the least side of a collage's tile
CLOSE_UP_SHARE, CLOSE_UP_SIDE = 0.12, 448  # of steps, with cut-outs: an object fills the crop
REPEATED_SHARE = 1 / 8  # of a batch: earlier crops that raised a false alarm
REMEMBERED_CROPS, REMEMBERED_PIXELS = 400, 50_000_000  # whichever is fewer, of each size


class FastSettings(Settings):
    long_side: int | None = Field(default=None, ge=MIN_CROP, le=4096, multiple_of=STRIDES[-1])


class FastRecipe(Recipe):
    settings: FastSettings
    network: FastDUNet
    takes_open_labels = True
    batch_pixels = BATCH_PIXELS

    def __init__(self, kind: str, preset: str, changes: dict[str, Any]) -> None:
        self.settings = FastSettings(**changes)

    def choose_input_size(self, fractions: np.ndarray, long_side: int) -> InputSize:
        needed = min(SMALL_OBJECT / np.quantile(fractions.min(1), 0.1), long_side)
        grid = InputSize(long_side=LONG_SIDES[0], multiple=STRIDES[-1])
        chosen = self.settings.long_side or grid.rounded(np.clip(needed, *LONG_SIDES))
        return InputSize(long_side=chosen, multiple=grid.multiple)

    def prepare(self, data: TrainingData, input_size: InputSize, seed: int) -> None:
        extents = input_size.long_side * np.concatenate(
            [sizes(one.truth.boxes) / max(one.width, one.height) for one in data.examples]
        )
        lengths, fine = extents.max(1), bool(np.quantile(extents.min(1), 0.1) < LARGE_OBJECT)
        # Crops just large enough for the large objects waste the least time on empty floor.
        wanted = np.clip(1.25 * np.quantile(lengths, 0.9), MIN_CROP, input_size.long_side)
        self.collages = Collages(data, input_size.long_side, seed)
        tile, self.wide_share = TILE * float(np.median(lengths)), WIDE_SHARE
        if self.collages.cutouts:
            wanted, tile, fine = MIN_CROP, min(tile, MIN_CROP / 2), True
            self.wide_share = WIDE_SHARE_WITH_CUTOUTS
        self.network = FastDUNet(len(data.classes), fine)
        self.crop = input_size.rounded(wanted)
        self.tile = max(48.0, tile)
        self.wide_crop = min(input_size.long_side, 2 * self.crop)
        self.close_crop = min(input_size.long_side, CLOSE_UP_SIDE)
        self.hard_negatives: dict[int, deque[tuple[np.ndarray, np.ndarray]]] = {
            side: deque(maxlen=min(REMEMBERED_CROPS, REMEMBERED_PIXELS // side**2))
            for side in (self.crop, self.wide_crop, self.close_crop)
        }

    def steps_needed(self, data: TrainingData) -> int:
        steps = FIRST_STEPS + STEPS_A_CLASS * len(data.classes)
        return min(MAX_STEPS, round(steps * (PASTED_STEPS if self.collages.cutouts else 1)))

    def split(self) -> int:
        self.batch_pixels = BATCH_PIXELS // SHARDS
        return SHARDS

    def optimizers(self) -> list[torch.optim.Optimizer]:
        kernels = [weight for weight in self.network.body.parameters() if weight.ndim > 1]
        others = [weight for weight in self.network.body.parameters() if weight.ndim == 1]
        others += self.network.heads.parameters()
        return [
            Muon(kernels, MUON_RATE, WEIGHT_DECAY),
            torch.optim.AdamW(others, ADAM_RATE, (0.9, 0.99), weight_decay=0, fused=True),
        ]

    def rate(self, step: int, progress: float) -> float:
        return min(1, (step + 1) / WARM_UP_STEPS) * min(1, (1 - progress) / DECAY_SHARE)

    def losses(
        self, rng: np.random.Generator, device: torch.device, progress: float
    ) -> dict[str, torch.Tensor]:
        side, tile = self.wide_crop if rng.random() < self.wide_share else self.crop, self.tile
        # Collected objects are met in other places, so their photos are nothing to settle on.
        if progress > 1 - MILD_SHARE and not self.collages.cutouts:
            self.collages.variety, tile = MILD, tile / TILE
        if self.collages.cutouts and rng.random() < CLOSE_UP_SHARE:
            side = tile = self.close_crop
        images = np.empty((max(2, round(self.batch_pixels / side**2)), side, side, 3), np.uint8)
        hard_negatives = self.hard_negatives[side]
        repeats = int(REPEATED_SHARE * len(images) + rng.random()) * (
            len(hard_negatives) > WARM_UP_STEPS
        )
        rows = [self.collages.draw(rng, image, tile) for image in images[repeats:]]
        for image in images[:repeats][::-1]:
            rows.insert(
                0,
                self.collages.vary(rng, *hard_negatives[rng.integers(len(hard_negatives))], image),
            )
        truth = _padded([each[each[:, 4] > OPEN] for each in rows]).to(device)
        boxes, logits, cells = self.network.predict(torch.from_numpy(images).to(device))
        judged, unknown = logits.detach(), None
        if self.collages.open_classes.any():
            regions = _padded([each[each[:, 4] <= OPEN] for each in rows])
            open_classes = torch.from_numpy(self.collages.open_classes)[
                OPEN - regions[..., 4].long()
            ]
            unknown = unknown_logits(
                boxes.detach(), judged, cells, regions.to(device), open_classes.to(device)
            )
            judged = judged.masked_fill(unknown, -torch.inf)
        worst = repeats + int(false_positives(judged, cells, truth)[repeats:].argmax())
        hard_negatives.append((images[worst].copy(), rows[worst]))
        with torch.autocast(device.type, enabled=False):
            return aligned_losses(boxes, logits, cells, truth, unknown)


def _padded(rows: list[np.ndarray]) -> torch.Tensor:
    # The extra row keeps the shape valid when no crop has any.
    return pad_sequence([*map(torch.from_numpy, rows), torch.zeros(1, 5)], True, -1)[:-1]
