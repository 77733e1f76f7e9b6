"""SAM's proposals, matched to the taught views by DINOv2-S, after Shen et al., 2023."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from torch.nn import functional
from torchvision.ops import masks_to_boxes, nms
from transformers import Sam2Model

from contenders import Deployed, Row, Task, peers_device
from contenders.precision import has_bf16

SAM, DINOV2 = "facebook/sam2.1-hiera-tiny", "vit_small_patch14_reg4_dinov2.lvd142m"
SIDE, GRID, BATCH = 1024, 16, 16  # SAM's own grid of 32 prompts a side takes three times as long
MIN_QUALITY, MIN_STABILITY, NMS_IOU = 0.8, 0.9, 0.7
CROP_SIDE, MIN_SIDE = 224, 4  # pixels
MEAN, DEVIATION = np.float32([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]])


def train(task: Task) -> None:
    """It has nothing to fit."""


def load(task: Task, threshold: float | None) -> Deployed:
    # A threshold is given when it is scored, and none when it is timed, which is on the CPU.
    return Deployed(_rgb, Matcher(task, "cpu" if threshold is None else peers_device()), list)


def _rgb(path: Path) -> np.ndarray:
    return cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)


class Matcher:
    def __init__(self, task: Task, device: str) -> None:
        self._device, self._classes = device, task.classes()
        self._type = torch.bfloat16 if device == "cpu" and has_bf16() else torch.float32
        self._sam = Sam2Model.from_pretrained(SAM).to(device, self._type)
        self._dinov2 = timm.create_model(DINOV2, pretrained=True, img_size=CROP_SIDE).eval()
        self._dinov2.to(device, self._type)
        pictures = task.pictures("train")
        self._labels = np.concatenate([each.labels for each in pictures])
        self._views = self._described(
            [_crop(_rgb(each.path), mask) for each in pictures for mask in each.masks()]
        )

    def _tensor(self, pictures: np.ndarray) -> torch.Tensor:
        pixels = torch.from_numpy((pictures - MEAN) / DEVIATION).permute(0, 3, 1, 2)
        return pixels.to(self._device, self._type)

    @torch.inference_mode()
    def _described(self, crops: list[np.ndarray]) -> np.ndarray:
        tokens = torch.cat([self._dinov2(x) for x in self._tensor(np.stack(crops)).split(BATCH)])
        return functional.normalize(tokens.float()).cpu().numpy()

    @torch.inference_mode()
    def _proposals(self, rgb: np.ndarray) -> list[np.ndarray]:
        maps = self._sam.get_image_embeddings(self._tensor(cv2.resize(rgb, (SIDE, SIDE))[None]))
        steps = (torch.arange(GRID, device=self._device) + 0.5) * SIDE / GRID
        found = []
        for points in torch.cartesian_prod(steps, steps).split(BATCH):
            out = self._sam(image_embeddings=maps, input_points=points[None, :, None])
            logits, quality = out.pred_masks[0].flatten(0, 1), out.iou_scores.flatten()
            stable = (logits > 1).sum((1, 2)) > MIN_STABILITY * (logits > -1).sum((1, 2))
            good = stable & (quality > MIN_QUALITY)
            found.append((logits[good].float().cpu(), quality[good].float().cpu()))
        logits, quality = map(torch.cat, zip(*found, strict=True))
        kept = logits[nms(masks_to_boxes(logits > 0), quality, NMS_IOU)].numpy()
        masks = [(cv2.resize(each, rgb.shape[1::-1]) > 0).view(np.uint8) for each in kept]
        return [mask for mask in masks if min(cv2.boundingRect(mask)[2:]) >= MIN_SIDE]

    def __call__(self, rgb: np.ndarray) -> list[Row]:
        """By stable matching: an object and a proposal each have at most one of the other."""
        if not (masks := self._proposals(rgb)):
            return []
        likeness = self._described([_crop(rgb, mask) for mask in masks]) @ self._views.T
        rows = []
        while (score := likeness.max()) > 0:
            proposal, view = np.unravel_index(likeness.argmax(), likeness.shape)
            x, y, width, height = cv2.boundingRect(masks[proposal])
            label = self._labels[view]
            rows.append(([x, y, x + width, y + height], float(score), self._classes[label]))
            likeness[proposal] = likeness[:, self._labels == label] = 0
        return rows


def _crop(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The masked object, in the middle of a white square."""
    x, y, width, height = cv2.boundingRect(mask)
    side, window = max(width, height, 1), np.s_[y : y + height, x : x + width]
    square = np.full((side, side, 3), 255, np.uint8)
    middle = square[(side - height) // 2 :, (side - width) // 2 :][:height, :width]
    np.copyto(middle, rgb[window], where=mask[window][..., None] > 0)
    method = cv2.INTER_AREA if side > CROP_SIDE else cv2.INTER_CUBIC
    return cv2.resize(square, (CROP_SIDE, CROP_SIDE), interpolation=method)
