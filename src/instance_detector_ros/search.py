"""Finding taught objects in a picture: a look at all of it, and a closer one at small things."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from instance_detector_ros.features import Features, coverage, crop, pooled, window, with_patches
from instance_detector_ros.head import Head
from instance_detector_ros.regions import CELLS, Region, regions
from roomsight_core.types.boxes import areas, as_boxes, box_iou, clip, mask_box

FINE_PATCHES, COARSE_PATCHES = 1300, 300  # of the two looks at the whole picture
COARSE_SHARE = 0.25  # of the evidence: the coarse look sees large objects whole
MAX_CANDIDATES = 48
SMALL = 7  # patches: a region up to this long gets a closer look
MAX_CLOSER_LOOKS, MIN_CLOSER_SCORE = 10, 0.01  # of the regions, best first
MASK_SIDE = 63  # cells over a crop
MASK_EXTENT = 0.35  # of the peak in a crop's middle
PRESENCE_POWER = 0.2  # presence ranks well, but only likeness judges the object as a whole
CUT_OFF = 0.85  # times the score of a small thing at the picture's edge: a sliver tells little
SAME_CLASS_OVERLAP, OTHER_CLASS_IOU = 0.6, 0.6  # the first is of the smaller box


class Found(NamedTuple):
    box: np.ndarray
    score: float
    """Before the class's threshold is applied."""
    label: int
    mask: np.ndarray
    """Over the box."""


def search(
    features: Features, head: Head, rgb: np.ndarray, seen: Sequence[np.ndarray] | None = None
) -> list[Found]:
    """Best first. `seen` are the picture's `whole_views`, if they have been made."""
    views = seen or whole_views(features, rgb)
    fine, coarse = (head.presence(each) for each in views)
    grid, size = np.array(fine.shape[1::-1] * 2), np.array(rgb.shape[1::-1] * 2)
    coarse = np.dstack([cv2.resize(each, fine.shape[1::-1]) for each in np.moveaxis(coarse, 2, 0)])
    presence = fine ** (1 - COARSE_SHARE) * coarse**COARSE_SHARE
    ranked = sorted(regions(presence), key=lambda each: -each.score)[:MAX_CANDIDATES]
    found, small = [], []
    for rank, region in enumerate(ranked):
        x1, y1, x2, y2 = _covering(region.box * grid)
        mean = pooled(views[0][y1:y2, x1:x2], presence[y1:y2, x1:x2, region.label] ** 2)
        score = region.score**PRESENCE_POWER * head.likeness(mean, region.label)
        # A patch that an object only partly covers scores low, so a region is a cell too small.
        box = clip((region.box + np.array([-1, -1, 1, 1]) / CELLS / grid) * size, *size[:2])
        found.append(Found(box, score, region.label, region.mask))
        worth_it = rank < MAX_CLOSER_LOOKS and region.score > MIN_CLOSER_SCORE
        if worth_it and max(x2 - x1, y2 - y1) <= SMALL:
            small.append(rank)
    squares = [window(ranked[rank].box * size) for rank in small]
    crops = list(features([crop(rgb, each) for each in squares])) if small else []
    for rank, square, patches in zip(small, squares, crops, strict=True):
        found[rank] = _closer_look(head, ranked[rank], found[rank].box, square, patches, size)
    return _distinct(sorted(found, key=lambda each: -each.score))


def _covering(box: np.ndarray) -> np.ndarray:
    """The whole cells that a box touches."""
    return (box + np.array([0, 0, 0.99, 0.99])).astype(int).clip(0)


def whole_views(features: Features, rgb: np.ndarray) -> list[np.ndarray]:
    return [features([with_patches(rgb, count)])[0] for count in (FINE_PATCHES, COARSE_PATCHES)]


def _closer_look(
    head: Head,
    region: Region,
    first: np.ndarray,
    square: np.ndarray,
    patches: np.ndarray,
    size: np.ndarray,
) -> Found:
    presence = head.presence(patches)[..., region.label]
    shares = cv2.resize(presence, (MASK_SIDE,) * 2, interpolation=cv2.INTER_CUBIC).clip(1e-9, 1)
    middle = np.s_[MASK_SIDE // 4 : -MASK_SIDE // 4, MASK_SIDE // 4 : -MASK_SIDE // 4]
    above = shares >= MASK_EXTENT * shares[middle].max()
    _, parts = cv2.connectedComponents(above.view(np.uint8))
    mask = parts == np.bincount(parts[middle].ravel(), (shares * above)[middle].ravel()).argmax()
    cell, corner = (square[2] - square[0]) / MASK_SIDE, np.tile(square[:2], 2)
    box = clip((first + corner + cell * mask_box(mask.view(np.uint8))) / 2, *size[:2])
    x1, y1, x2, y2 = _covering((box - corner) / cell)
    likeness = head.likeness(pooled(patches, coverage(mask, *patches.shape[:2])), region.label)
    score = (region.score * shares[mask].mean()) ** (PRESENCE_POWER / 2) * likeness
    score *= CUT_OFF if min(*box[:2], *(size[:2] - box[2:])) < cell else 1
    return Found(box, float(score), region.label, mask[y1:y2, x1:x2])


def _distinct(found: list[Found]) -> list[Found]:
    """A part of an object is no second one, and a thing is one object's or another's."""
    found = [each for each in found if each.mask.size and (each.box[2:] > each.box[:2]).all()]
    boxes = as_boxes([each.box for each in found])
    overlaps, area = box_iou(boxes, boxes), areas(boxes)
    of_smaller = (
        overlaps * (area[:, None] + area) / (1 + overlaps) / np.minimum(area[:, None], area)
    )
    labels = np.array([each.label for each in found])
    clash = np.where(
        labels[:, None] == labels, of_smaller > SAME_CLASS_OVERLAP, overlaps > OTHER_CLASS_IOU
    )
    kept: list[int] = []
    for index in range(len(found)):
        if not clash[index, kept].any():
            kept.append(index)
    return [found[index] for index in kept]
