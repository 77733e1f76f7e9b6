"""torchvision's stock Faster R-CNN on ResNet-18-FPN: eager float32, at the frames' own size.

The weights are random, and the threshold is one that no box passes, which favours the peer.
"""

from __future__ import annotations

import sys

import numpy as np
import torch
from protocol import serve
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone

CLASSES = 19


@torch.inference_mode()
def main(frames: np.ndarray) -> None:
    short, long = sorted(frames.shape[1:3])
    backbone = resnet_fpn_backbone(backbone_name="resnet18", weights=None)
    model = FasterRCNN(backbone, CLASSES + 1, short, long, box_score_thresh=1).eval()

    def call(rgb: np.ndarray) -> object:
        return model([torch.from_numpy(rgb).permute(2, 0, 1) / 255])

    serve({"Faster R-CNN, ResNet-18-FPN": call}, list(frames))


if __name__ == "__main__":
    main(np.load(sys.argv[1]))
