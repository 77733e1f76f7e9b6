"""torchvision's SSDLite and Faster R-CNN (ResNet-18-FPN), run eagerly as they come."""

from __future__ import annotations

import time
from functools import partial

import cv2
import numpy as np
import timm
import torch
import torchvision
from torch import nn
from torch.utils._pytree import tree_map
from torchvision.models import detection
from torchvision.models.detection import anchor_utils, backbone_utils, ssd, ssdlite

from contenders import Deployed, Picture, Row, Task
from contenders.precision import has_bf16

WEIGHTS_FILE = "weights.pt"
USUAL_THRESHOLD = 0.5
WARM_UP_STEPS = 20
SMALL_PIXELS = 24
LAST_MOBILENET_STAGE = 13
# Batch, and AdamW's peak rate.
SCHEDULES = {"SSDLite": (8, 1e-3), "Faster R-CNN": (2, 2e-4)}


def _pretrained(body: nn.Module, name: str) -> None:
    """timm's tensors come in the same order as torchvision's, under other names."""
    tensors = timm.create_model(name, pretrained=True).state_dict().values()
    body.load_state_dict(dict(zip(body.state_dict(), tensors, strict=False)))


def _network(task: Task, pretrained: bool, threshold: float = USUAL_THRESHOLD) -> nn.Module:
    build = _faster_rcnn if task.name == "Faster R-CNN" else _ssdlite
    small = _small_side(task)
    network = build(len(task.classes()) + 1, task.size, small, pretrained, threshold)
    if small * task.size < SMALL_PIXELS:
        # Boxes take these outputs' type, and bf16 would round a small one to nothing.
        for name, module in network.named_modules():
            if name in ("backbone", "head", "rpn.head", "roi_heads.box_predictor"):
                module.register_forward_hook(lambda *call: tree_map(torch.Tensor.float, call[2]))
    return network


def _small_side(task: Task) -> float:
    """Over the picture's long side: all but a tenth of the objects are larger. It sizes anchors."""
    sides = [
        np.sqrt((each.boxes[:, 2:] - each.boxes[:, :2]).prod(1)) / max(each.width, each.height)
        for each in task.pictures("train")
    ]
    return float(np.quantile(np.concatenate(sides), 0.1))


def _faster_rcnn(
    classes: int, size: int, small: float, pretrained: bool, threshold: float
) -> nn.Module:
    backbone = backbone_utils.resnet_fpn_backbone(backbone_name="resnet18", weights=None)
    if pretrained:
        resnet = timm.create_model("resnet18.a1_in1k", pretrained=True)
        backbone.body.load_state_dict(resnet.state_dict(), strict=False)
    for name, weight in backbone.body.named_parameters():
        weight.requires_grad_(not name.startswith(("conv1", "layer1")))
    least = 32 if small * size >= SMALL_PIXELS else 16
    anchors = anchor_utils.AnchorGenerator(
        tuple((least << level,) for level in range(5)), ((0.5, 1, 2),) * 5
    )
    return detection.FasterRCNN(
        backbone,
        classes,
        size,
        size,
        rpn_anchor_generator=anchors,
        box_score_thresh=threshold,
        box_batch_size_per_image=128,  # 512 would take most of a step's time on a CPU
    )


def _ssdlite(
    classes: int, size: int, small: float, pretrained: bool, threshold: float
) -> nn.Module:
    body = torchvision.models.mobilenet_v3_large().features
    if pretrained:
        _pretrained(body, "mobilenetv3_large_100.ra_in1k")
    norm = partial(nn.BatchNorm2d, eps=1e-3)
    backbone = ssdlite.SSDLiteFeatureExtractorMobileNet(body, LAST_MOBILENET_STAGE, norm)
    channels = [level.shape[1] for level in backbone.eval()(torch.zeros(1, 3, size, size)).values()]
    anchors = anchor_utils.DefaultBoxGenerator([[2, 3]] * len(channels), min(0.2, small), 0.95)
    head = ssdlite.SSDLiteHead(channels, anchors.num_anchors_per_location(), classes, norm)
    return ssd.SSD(backbone, anchors, (size, size), classes, head=head, score_thresh=threshold)


def _read(path: object) -> np.ndarray:
    return cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)


def _tensor(rgb: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(rgb).permute(2, 0, 1) / 255


def _varied(
    rng: np.random.Generator, picture: Picture, rgb: np.ndarray
) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
    """Perhaps mirrored, in another light, and cropped without cutting an object."""
    size = np.array([picture.width, picture.height])
    boxes = picture.boxes
    low = rng.uniform(0, boxes[:, :2].min(0, initial=size.max()).clip(0, size / 5)).astype(int)
    high = np.ceil(rng.uniform(boxes[:, 2:].max(0, initial=0).clip(size * 0.8, size), size)).astype(
        int
    )
    rgb, boxes = rgb[low[1] : high[1], low[0] : high[0]], boxes - np.tile(low, 2)
    if rng.random() < 0.5:
        rgb, boxes = rgb[:, ::-1], boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [rgb.shape[1], 0] * 2
    target = {"boxes": torch.tensor(boxes).float(), "labels": torch.tensor(picture.labels + 1)}
    return _tensor(cv2.convertScaleAbs(rgb, alpha=rng.uniform(0.8, 1.15))), target


def train(task: Task) -> None:
    torch.manual_seed(0)
    rng, (batch, rate) = np.random.default_rng(0), SCHEDULES[task.name]
    pictures = [(picture, _read(picture.path)) for picture in task.pictures("train")]
    network = _network(task, True).to(memory_format=torch.channels_last).train()
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, rate, fused=True)
    start, step = time.monotonic(), 0
    while (progress := (time.monotonic() - start) / 60 / task.minutes) < 1:
        step += 1
        optimizer.param_groups[0]["lr"] = rate * min(1, step / WARM_UP_STEPS) * (1 - progress)
        drawn = [
            _varied(rng, *pictures[index]) for index in rng.integers(len(pictures), size=batch)
        ]
        with torch.autocast(
            "cpu",
            enabled=has_bf16(),
        ):
            losses = network(*map(list, zip(*drawn, strict=True)))
        sum(losses.values()).backward()
        nn.utils.clip_grad_norm_(weights, 10, error_if_nonfinite=True)
        optimizer.step()
        optimizer.zero_grad()
    print(f"{step * batch} images")
    torch.save(network.state_dict(), task.folder / WEIGHTS_FILE)


def load(task: Task, threshold: float | None) -> Deployed:
    network = _network(task, False, threshold or USUAL_THRESHOLD).eval()
    network.load_state_dict(torch.load(task.folder / WEIGHTS_FILE))
    classes = task.classes()

    @torch.inference_mode()
    def call(rgb: np.ndarray) -> dict[str, torch.Tensor]:
        return network([_tensor(rgb)])[0]

    def rows(found: dict[str, torch.Tensor]) -> list[Row]:
        names = [classes[label - 1] for label in found["labels"]]
        return list(zip(found["boxes"].tolist(), found["scores"].tolist(), names, strict=True))

    return Deployed(_read, call, rows)
