"""The region proposal network: torchvision's, with the paper's anchors and a fixed-size output."""

from __future__ import annotations

import numpy as np
import torch
from torch import nn
from torchvision.models.detection._utils import _topk_min
from torchvision.models.detection.rpn import RegionProposalNetwork, RPNHead
from torchvision.ops import clip_boxes_to_image, nms

NMS_IOU = 0.7  # Faster R-CNN's


class Proposals(nn.Module):
    shapes: torch.Tensor

    def __init__(self, channels: int, stride: int, shapes: np.ndarray, batch: int) -> None:
        """`shapes` are the anchors' widths and heights in input pixels."""
        super().__init__()
        self.stride = stride
        self.register_buffer("shapes", torch.tensor(np.hstack([-shapes, shapes]) / 2).float())
        self.rpn = RegionProposalNetwork(
            anchor_generator=None,
            head=RPNHead(channels, len(shapes)),
            fg_iou_thresh=0.7,
            bg_iou_thresh=0.3,
            batch_size_per_image=batch,
            positive_fraction=0.5,
            pre_nms_top_n={},
            post_nms_top_n={},
            nms_thresh=NMS_IOU,
        )

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Objectness (batch x anchors), offsets (batch x anchors x 4), and the anchors."""
        (objectness,), (offsets,) = self.rpn.head([features])
        count = features.shape[0]
        rows, columns = (torch.arange(n, device=features.device) for n in features.shape[2:])
        ys, xs = torch.meshgrid(rows, columns, indexing="ij")
        centres = (torch.stack([xs, ys, xs, ys], 2).float() + 0.5) * self.stride
        return (
            objectness.permute(0, 2, 3, 1).reshape(count, -1).float(),
            offsets.permute(0, 2, 3, 1).reshape(count, -1, 4).float(),
            (centres.reshape(-1, 1, 4) + self.shapes).reshape(-1, 4),
        )

    def select(
        self,
        objectness: torch.Tensor,
        offsets: torch.Tensor,
        anchors: torch.Tensor,
        size: tuple[int, ...],
        pre_nms_top_n: int,
        post_nms_top_n: int,
    ) -> torch.Tensor:
        """One image's best boxes."""
        scores, best = objectness.topk(_topk_min(objectness, pre_nms_top_n, 0))
        boxes = self.rpn.box_coder.decode_single(offsets[best], anchors[best])
        boxes = clip_boxes_to_image(boxes, size)
        kept = nms(boxes, scores.sigmoid(), NMS_IOU)
        if self.training:
            return boxes[kept[:post_nms_top_n]]
        # Repeating the best box makes up the count, which keeps the rest of the graph static.
        padded = torch.cat([kept, kept.new_zeros(post_nms_top_n)])
        return boxes[padded[torch.arange(post_nms_top_n, device=kept.device)]]

    def losses(
        self,
        objectness: torch.Tensor,
        offsets: torch.Tensor,
        anchors: torch.Tensor,
        truths: list[torch.Tensor],
    ) -> dict[str, torch.Tensor]:
        each = [anchors] * len(truths)
        labels, matched = self.rpn.assign_targets_to_anchors(each, [{"boxes": t} for t in truths])
        targets = self.rpn.box_coder.encode(matched, each)
        terms = self.rpn.compute_loss(objectness, offsets.flatten(0, 1), labels, targets)
        return dict(zip(("objectness", "proposal"), terms, strict=True))
