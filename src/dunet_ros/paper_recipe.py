"""How the `paper` preset is trained: SSD's augmentation, matching and loss, from torchvision."""

from __future__ import annotations

import math
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torchvision import tv_tensors
from torchvision.models.detection._utils import SSDMatcher
from torchvision.models.detection.ssd import SSD
from torchvision.ops import box_iou
from torchvision.transforms import v2

from dunet_ros.paper_network import SIDE, PaperDUNet
from roomsight_core.datasets.examples import Example, TrainingData
from roomsight_core.inference.input_size import PADDING, InputSize
from roomsight_core.training.recipe import Recipe, Settings

GPU_BATCH = 8  # the authors'
CPU_BATCH = 2  # a CPU sees a few images a second, and learns more from more steps
NEGATIVES_A_POSITIVE = 3  # SSD's
BACKGROUND_SHARE = 0.15  # of pictures, if some show no object
PEAK_RATE = 5e-4
WARM_UP_STEPS = 50


class PaperRecipe(Recipe):
    network: PaperDUNet
    nms_iou = 0.45

    def __init__(self, kind: str, preset: str, changes: dict[str, Any]) -> None:
        self.settings = Settings(**changes)

    def choose_input_size(self, fractions: np.ndarray, long_side: int) -> InputSize:
        return InputSize(long_side=SIDE, stretch=True)

    def prepare(self, data: TrainingData, input_size: InputSize, seed: int) -> None:
        self.data, self.network = data, PaperDUNet(len(data.classes))
        self.with_objects = [example for example in data.examples if example.truth.required.names]
        self.empty = [
            example for example in data.examples if not example.truth.names
        ] + data.backgrounds
        self.colour = v2.RandomPhotometricDistort()
        self.geometry = v2.Compose(
            [
                v2.RandomZoomOut(fill={tv_tensors.Image: PADDING, "others": 0}),
                v2.RandomIoUCrop(),
                v2.RandomHorizontalFlip(0 if data.upright else 0.5),
                v2.Resize((SIDE, SIDE)),
                v2.SanitizeBoundingBoxes(),
            ]
        )

    def optimizers(self) -> list[torch.optim.Optimizer]:
        return [torch.optim.AdamW(self.network.parameters(), PEAK_RATE, fused=True)]

    def rate(self, step: int, progress: float) -> float:
        return min(1, (step + 1) / WARM_UP_STEPS) * (1 + math.cos(math.pi * progress)) / 2

    def _augmented(self, example: Example) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
        image = tv_tensors.Image(torch.tensor(example.frame.rgb).permute(2, 0, 1))
        truth = example.truth.required
        if truth.names:
            size = example.height, example.width
            boxes = tv_tensors.BoundingBoxes(truth.boxes, format="XYXY", canvas_size=size)
            labels = torch.tensor([self.data.classes.index(name) + 1 for name in truth.names])
            image, target = self.geometry(image, {"boxes": boxes, "labels": labels})
        else:
            image = v2.functional.resize(image, [SIDE, SIDE])
            target = {"boxes": torch.zeros(0, 4), "labels": torch.zeros(0, dtype=torch.long)}
        return self.colour(image).permute(1, 2, 0), target

    def losses(
        self, rng: np.random.Generator, device: torch.device, progress: float
    ) -> dict[str, torch.Tensor]:
        images, targets, matches = [], [], []
        anchors = self.network.anchors
        for _ in range(GPU_BATCH if device.type == "cuda" else CPU_BATCH):
            empty = self.empty and rng.random() < BACKGROUND_SHARE
            pool = self.empty if empty else self.with_objects
            image, target = self._augmented(pool[rng.integers(len(pool))])
            images.append(image)
            targets.append({name: value.to(device) for name, value in target.items()})
            matches.append(
                SSDMatcher(0.5)(box_iou(targets[-1]["boxes"], anchors))
                if len(target["boxes"])
                else torch.full((len(anchors),), -1, device=device)
            )
        outputs = self.network.predict(torch.stack(images).to(device))
        # SSD's loss reads only these two attributes of the model that it belongs to.
        ssd = SimpleNamespace(
            box_coder=self.network.box_coder, neg_to_pos_ratio=NEGATIVES_A_POSITIVE
        )
        terms = SSD.compute_loss(ssd, targets, outputs, [anchors] * len(images), matches)
        # SSD mines negatives in proportion to positives, which leaves none in an empty picture.
        unmatched = [index for index, target in enumerate(targets) if not len(target["boxes"])]
        alarms = -outputs["cls_logits"][unmatched].log_softmax(2)[..., 0]
        empty_loss = alarms.topk(NEGATIVES_A_POSITIVE).values.sum() / len(images)
        return {"class": terms["classification"] + empty_loss, "box": terms["bbox_regression"]}
