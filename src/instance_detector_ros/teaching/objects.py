"""The features of one object's views."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from instance_detector_ros.features import CROP_SIDE, PATCH, Features, coverage, pooled
from instance_detector_ros.sizes import diagonals
from instance_detector_ros.teaching.canvases import Painter, View
from instance_detector_ros.teaching.fitting import Patches
from instance_detector_ros.teaching.scenery import Scenery
from instance_detector_ros.teaching.store import Arrays, digest, file_digest
from roomsight_core.datasets.dataset import Sample
from roomsight_core.datasets.examples import Example, load_examples
from roomsight_core.inference.lifting import lift
from roomsight_core.io.images import read_depth
from roomsight_core.types.boxes import as_boxes
from roomsight_core.types.errors import InputError
from roomsight_core.utils.sampling import spread

Segmenter = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From a picture and a box to the mask in it."""

PHOTO_SIDE = 1024  # pixels: larger photos are shrunk
MAX_VIEWS = 160  # of one object, evenly spaced: a full orbit has about 60
CANVAS_SIDE, CANVASES = 16 * PATCH, 32
CANVAS_SIZES = (36, 260)  # pixels, of the object
CROPS, CROP_FILL = 40, (0.6, 0.9)  # at least, and one for each view; of a crop's side
KEPT_BACKGROUND = 0.5  # of a canvas's patches off the object
MIN_VISIBLE = 4  # patches of a crop, for it to be a template


def _required_rows(samples: list[Sample], name: str) -> list[tuple[Sample, int]]:
    return [
        (sample, row)
        for sample in samples
        for row, (_, each, difficult) in enumerate(sample.truth)
        if each == name and not difficult
    ]


def object_key(samples: list[Sample], name: str) -> str:
    """Not of the name, so that renaming an object costs nothing."""
    return digest(
        [
            (
                file_digest(sample.image),
                sample.truth.boxes[row].tolist(),
                sample.segmentations and sample.segmentations[row],
            )
            for sample, row in _required_rows(samples, name)
        ]
    )


def object_mask(example: Example, row: int, segment: Segmenter) -> np.ndarray:
    mask = example.mask(row)
    return segment(example.frame.rgb, example.truth.boxes[row]) if mask is None else mask


def chosen_boxes(samples: list[Sample], name: str) -> dict[Sample, list[int]]:
    """The rows that become views, in each sample that has any."""
    chosen: dict[Sample, list[int]] = {}
    for sample, row in spread(_required_rows(samples, name), MAX_VIEWS):
        chosen.setdefault(sample, []).append(row)
    return chosen


def object_views(samples: list[Sample], name: str, segment: Segmenter) -> list[View]:
    views, chosen = [], chosen_boxes(samples, name)
    for example, wanted in zip(
        load_examples(list(chosen), PHOTO_SIDE), chosen.values(), strict=True
    ):
        rgb, filled = example.frame.rgb, example.masks()
        rows = [row for row, each in enumerate(example.truth.names) if each == name]
        for row in wanted:
            mask = object_mask(example, row, segment)
            others = np.maximum.reduce([filled[other] * (other != row) for other in rows])
            views.append(View(rgb, mask, others * (1 - mask)))
    if not (views := [each for each in views if each.mask.any()]):
        raise InputError(f"{samples[0].image}: the box of {name!r} holds no pixel")
    return views


def object_features(views: list[View], features: Features, scenery: Scenery) -> Arrays:
    """`patches`, their `shares` of the object, whether those are `known`; and `templates`."""
    rng = np.random.default_rng(0)
    painter = Painter(rng, views, scenery)

    def turns(count: int) -> list[View]:
        return [views[index * len(views) // count] for index in range(count)]

    sizes = np.exp(rng.uniform(np.log(CANVAS_SIZES[0]), np.log(CANVAS_SIZES[1]), CANVASES))
    canvases = [
        painter.paint(view, CANVAS_SIDE, size, 0.2)
        for view, size in zip(turns(CANVASES), sizes, strict=True)
    ]
    crops = [
        painter.paint(view, CROP_SIDE, CROP_SIDE * rng.uniform(*CROP_FILL), 0.05)
        for view in turns(max(CROPS, len(views)))
    ]
    columns = []
    for painted in (canvases, crops):
        grids = features([each.rgb for each in painted])
        shares, others = (
            np.array([coverage(each[layer], *grids.shape[1:3]) for each in painted])
            for layer in (1, 2)
        )
        kept = (shares > 0) | (rng.random(shares.shape) < KEPT_BACKGROUND)
        columns.append((grids[kept], shares[kept], others[kept] < 0.1))
    patches, covered, known = map(np.concatenate, zip(*columns, strict=True))
    visible = shares.sum((1, 2)) >= min(MIN_VISIBLE, np.median(shares.sum((1, 2))))
    return {
        "patches": patches,
        "shares": covered,
        "known": known,
        "templates": pooled(grids, shares)[visible],
    }


def object_patches(arrays: Arrays, label: int, classes: int) -> Patches:
    """Off the object, its own photos may show other taught objects, so nothing is known of them."""
    known = np.repeat(arrays["shares"][:, None] > 0.5, classes, 1)
    known[:, label] = arrays["known"]
    return Patches(arrays["patches"], np.full(len(known), label), arrays["shares"], known)


def object_size(samples: list[Sample], name: str) -> float | None:
    """In metres, if some of its pictures have depth and a calibration."""
    sizes = []
    for sample in spread([each for each in samples if each.depth and each.camera], CROPS):
        assert sample.depth and sample.camera
        boxes = as_boxes([box for box, each, _ in sample.truth.required if each == name])
        sizes += diagonals(lift(boxes, read_depth(sample.depth), sample.camera)).tolist()
    return float(np.nanmedian(sizes)) if np.isfinite(sizes).any() else None
