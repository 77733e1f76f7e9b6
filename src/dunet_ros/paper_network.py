"""The `paper` preset's network: the authors' widths, with SSD's heads and anchors."""

from __future__ import annotations

import torch
from torch import nn
from torchvision.models.detection._utils import BoxCoder
from torchvision.models.detection.anchor_utils import DefaultBoxGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.ssd import SSDHead

from dunet_ros.network import DenseBlock, DenseUpscaled

SIDE = 320  # pixels
STRIDES = (4, 8, 16, 32)
LAYERS = (5, 7, 7, 7)  # in each dense block
STEM = (64, 64, 128)  # channels
GROWTH = 32  # channels that a layer adds
WIDTH = 256  # channels of a transition
SCALES = [0.035, 0.075, 0.22, 0.45, 0.75]  # of the side; the last only closes the range
RATIOS = [2, 3]  # each also inverted, beside the two squares


def _unit(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(nn.BatchNorm2d(inputs), nn.ReLU(inplace=True), convolution)


def _stage(inputs: int, count: int) -> nn.Sequential:
    layers = [
        nn.Sequential(_unit(inputs + index * GROWTH, 4 * GROWTH, 1), _unit(4 * GROWTH, GROWTH, 3))
        for index in range(count)
    ]
    return nn.Sequential(DenseBlock(layers), _unit(inputs + count * GROWTH, WIDTH, 1))


class PaperDUNet(nn.Module):
    anchors: torch.Tensor

    def __init__(self, classes: int) -> None:
        super().__init__()
        stem = nn.Sequential(
            nn.Conv2d(3, STEM[0], 3, 2, 1, bias=False),
            _unit(STEM[0], STEM[1], 3),
            _unit(STEM[1], STEM[2], 3),
            nn.AvgPool2d(2),
        )
        inputs = [STEM[2], WIDTH, WIDTH, WIDTH]
        stages = [_stage(*pair) for pair in zip(inputs, LAYERS, strict=True)]
        blends = [
            nn.Sequential(nn.BatchNorm2d(WIDTH), nn.Conv2d(WIDTH, WIDTH, 3, 1, 1), nn.ReLU(True))
            for _ in STRIDES
        ]
        self.body = DenseUpscaled(stem, stages, blends)
        generator = DefaultBoxGenerator([RATIOS] * len(STRIDES), scales=SCALES)
        self.head = SSDHead(
            [WIDTH] * len(STRIDES), generator.num_anchors_per_location(), classes + 1
        )
        frame = ImageList(torch.empty(1, 0, SIDE, SIDE), [(SIDE, SIDE)])
        grids = [torch.empty(1, 0, SIDE // stride, SIDE // stride) for stride in STRIDES]
        self.register_buffer("anchors", generator(frame, grids)[0], persistent=False)
        self.box_coder = BoxCoder((10.0, 10.0, 5.0, 5.0))

    def predict(self, images: torch.Tensor) -> dict[str, torch.Tensor]:
        return {name: output.float() for name, output in self.head(self.body(images)).items()}

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = self.predict(images)
        boxes = self.box_coder.decode_single(outputs["bbox_regression"][0], self.anchors)
        # Classes first: a softmax along 51,000 short rows is several times slower.
        return boxes, outputs["cls_logits"][0].T.softmax(0)[1:].T
