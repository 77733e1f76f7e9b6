"""Faster R-CNN, as a composition of its parts."""

from __future__ import annotations

import torch
from torch import nn
from torchvision.models.detection._utils import BoxCoder

from gp_detector_ros.proposals import Proposals

BOX_CODER = BoxCoder((10.0, 10.0, 5.0, 5.0))


class FasterRcnn(nn.Module):
    def __init__(
        self,
        backbone: nn.Module,
        neck: nn.Module | None,
        proposals: Proposals,
        head: nn.Module,
        pre_nms_top_n: int,
        post_nms_top_n: int,
    ) -> None:
        super().__init__()
        self.backbone, self.neck, self.proposals, self.head = backbone, neck, proposals, head
        self.pre_nms_top_n, self.post_nms_top_n = pre_nms_top_n, post_nms_top_n

    def forward(
        self, image: torch.Tensor, geometry: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        features = self.backbone(image)
        if self.neck:
            features = self.neck(features, geometry)
        objectness, offsets, anchors = self.proposals(features)
        size = image.shape[1:3]
        rois = self.proposals.select(
            objectness[0], offsets[0], anchors, size, self.pre_nms_top_n, self.post_nms_top_n
        )
        logits, offsets = self.head(features, rois[None])
        boxes = BOX_CODER.decode_single(offsets, rois).reshape(self.post_nms_top_n, -1, 4)
        return boxes[:, 1:], logits.softmax(1)[:, 1:]
