"""The `fast` preset's loss: task-aligned assignment (Feng et al., 2021), with GIoU for the boxes
and each cell's score trained towards the overlap that it earns."""

from __future__ import annotations

import torch
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

CELLS_AN_OBJECT = 10  # the assignment's top k
OVERLAP_POWER = 6  # the assignment's beta
BOX_WEIGHT = 6.0  # against the class loss


def aligned_losses(
    boxes: torch.Tensor,
    logits: torch.Tensor,
    cells: torch.Tensor,
    truth: torch.Tensor,
    unknown: torch.Tensor | None = None,
) -> dict[str, torch.Tensor]:
    """`truth` is batch x objects x 5: a box and its class, or -1 to ignore; padding is all -1.

    `unknown` is true for the logits that nothing is known of."""
    wanted, labels = truth[..., :4], truth[..., 4].long()
    owner, quality, ignored = _assign(boxes.detach(), logits.detach(), cells, wanted, labels)
    image, cell = quality.nonzero(as_tuple=True)
    row, weight = owner[image, cell], quality[image, cell]
    targets = torch.zeros_like(logits)
    targets[image, labels[image, row], cell] = weight
    counted = (~ignored | (quality > 0))[:, None].float()
    if unknown is not None:
        counted = counted * (~unknown | (quality > 0)[:, None])
    total = weight.sum().clamp(min=1)
    classes = functional.binary_cross_entropy_with_logits(logits, targets, counted, reduction="sum")
    misfit = generalized_box_iou_loss(boxes[image, :, cell], wanted[image, row])
    # The cube (alpha-IoU, He et al., 2021) presses hardest on boxes that are nearly right.
    misfit = misfit / 2 + (1 - (1 - misfit).clamp(min=0) ** 3) / 3
    return {"class": classes / total, "box": BOX_WEIGHT * (misfit * weight).sum() / total}


def false_positives(logits: torch.Tensor, cells: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """Each image's highest logit outside all its true boxes."""
    return logits.amax(1).masked_fill(_inside(cells, truth).any(1), -torch.inf).amax(1)


def unknown_logits(
    boxes: torch.Tensor,
    logits: torch.Tensor,
    cells: torch.Tensor,
    regions: torch.Tensor,
    open_classes: torch.Tensor,
) -> torch.Tensor:
    """Where a class may be unlabelled, its best detection in a crop may be right, and is left
    alone. The rest is background: one object is in one place.

    `open_classes` is batch x regions x classes.
    """
    possible = open_classes.mT @ _inside(cells, regions).float() > 0
    best = logits.masked_fill(~possible, -torch.inf).argmax(2)
    proposals = boxes.gather(2, best[:, None].expand(-1, 4, -1)).mT
    return (possible & _inside(cells, proposals)).scatter(2, best[..., None], True) & possible


def _inside(cells: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    return ((cells[:2] > rows[..., :2, None]) & (cells[:2] < rows[..., 2:4, None])).all(2)


def _assign(
    boxes: torch.Tensor,
    logits: torch.Tensor,
    cells: torch.Tensor,
    wanted: torch.Tensor,
    labels: torch.Tensor,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """For each cell: its object, its target score, and whether it lies in an ignored box."""
    low, high = wanted[..., :2, None], wanted[..., 2:, None]
    size = high - low
    offset = (cells[:2] - (low + high) / 2).abs()
    # An object smaller than two of the finest cells still gets the cells around its middle.
    near = (offset < (size / 2).clamp(min=cells[2].min())).all(2)
    ignored = ((offset < size / 2).all(2) & (labels < 0)[..., None]).any(1)
    shared = torch.minimum(high, boxes[:, None, 2:]) - torch.maximum(low, boxes[:, None, :2])
    shared = shared.clamp(min=0).prod(2)
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1, keepdim=True)
    union = (areas + size.prod(2) - shared).clamp(min=1e-6)
    overlap = shared / union * (near & (labels >= 0)[..., None])
    images = torch.arange(len(labels), device=labels.device)[:, None]
    alignment = logits[images, labels.clamp(min=0)].sigmoid().sqrt() * overlap**OVERLAP_POWER
    chosen = alignment >= alignment.topk(CELLS_AN_OBJECT).values[..., -1:]
    best, owner = (overlap * chosen).max(1, keepdim=True)
    mine = chosen & (overlap == best)
    alignment, overlap = alignment * mine, overlap * mine
    quality = alignment / (alignment.amax(2, keepdim=True) + 1e-30) * overlap.amax(2, keepdim=True)
    return owner[:, 0], quality.gather(1, owner)[:, 0], ignored
