"""Whole pictures as evidence: the taught photos, room footage and generated scenery."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from instance_detector_ros.features import Features, coverage
from instance_detector_ros.search import Found, whole_views
from instance_detector_ros.teaching.backbone import backbone_file
from instance_detector_ros.teaching.canvases import photographed
from instance_detector_ros.teaching.fitting import Patches
from instance_detector_ros.teaching.objects import CANVAS_SIDE, object_patches
from instance_detector_ros.teaching.scenery import scenery
from instance_detector_ros.teaching.store import Arrays, FeatureStore, digest, picture_digest
from roomsight_core.io.images import resized
from roomsight_core.types.boxes import as_boxes, box_iou, sizes
from roomsight_core.types.detections import Detections
from roomsight_core.types.ground_truth import GroundTruth

MAYBE, SURE = 0.35, 0.6
"""Of a detection's scaled score. The best one of a class in a picture may be the object from the
first, and any other from the second: neither is then taught as something else."""
MARGIN = 0.1  # of a box's size, around it


@dataclass(eq=False)
class Scene:
    rgb: np.ndarray
    truth: GroundTruth
    """With no `exhaustive` class, any object may be anywhere in it."""
    views: list[np.ndarray]
    """Its `whole_views`."""

    @classmethod
    def of(
        cls, rgb: np.ndarray, truth: GroundTruth, features: Features, store: FeatureStore
    ) -> Scene:
        arrays = store.get(
            picture_digest(rgb), lambda: dict(zip("fc", whole_views(features, rgb), strict=True))
        )
        return cls(rgb, truth, [arrays["f"], arrays["c"]])

    def is_labelled(self, name: str) -> bool:
        return self.truth.exhaustive is None or name in self.truth.exhaustive

    def patches(self, classes: list[str], possible: Detections | None = None) -> list[Patches]:
        """Those that are surely not of a class. `possible` are the detections that may be right;
        until they are known, nothing is said of a class that is not fully labelled."""
        if possible is None and not any(map(self.is_labelled, classes)):
            return []
        parts = []
        for grid in self.views:
            known = np.ones((*grid.shape[:2], len(classes)), bool)
            for label, name in enumerate(classes):
                boxes = [box for box, each, _ in self.truth if each == name]
                if not self.is_labelled(name) and possible is None:
                    known[..., label] = False
                elif not self.is_labelled(name):
                    boxes += [box for box, _, each in possible or () if each == name]
                for x1, y1, x2, y2 in self._cells(as_boxes(boxes), grid):
                    known[y1:y2, x1:x2, label] = False
            parts.append(Patches.of_nothing(grid, known.reshape(-1, len(classes))))
        return parts

    def positives(self, mask: np.ndarray, label: int, classes: int) -> list[Patches]:
        """An object as it really is in this picture."""
        parts = []
        for grid in self.views:
            shares = coverage(mask, *grid.shape[:2])
            on = shares > 0
            arrays = {"patches": grid[on], "shares": shares[on], "known": on[on]}
            parts.append(object_patches(arrays, label, classes))
        return parts

    def _cells(self, boxes: np.ndarray, grid: np.ndarray) -> np.ndarray:
        wider = boxes + MARGIN * np.tile(sizes(boxes), 2) * [-1, -1, 1, 1]
        cells = wider / (self.rgb.shape[1::-1] * 2) * (grid.shape[1::-1] * 2)
        return (cells + np.array([0, 0, 1, 1])).astype(int).clip(0)

    def judge(self, found: list[Found], classes: list[str]) -> Iterator[tuple[Found, bool]]:
        """The detections that are surely right or surely false, each with which."""
        for each in found:
            name = classes[each.label]
            boxes = as_boxes([box for box, other, _ in self.truth if other == name])
            overlap = box_iou(each.box[None], boxes).max(initial=0)
            if overlap >= 0.5 or (overlap == 0 and self.is_labelled(name)):
                yield each, bool(overlap)


def possible_objects(found: Detections) -> Detections:
    best = np.array([found.names.index(name) == row for row, name in enumerate(found.names)], bool)
    return found[found.scores >= np.where(best, MAYBE, SURE)]


def scenery_patches(features: Features, classes: int) -> Patches:
    """They are the same for every model, so they are kept beside the backbone."""

    def make() -> Arrays:
        rng = np.random.default_rng(0)
        small = [resized(each, CANVAS_SIDE, CANVAS_SIDE).copy() for each in scenery().pictures]
        return {"patches": features([photographed(rng, each) for each in small])[:, ::2]}

    folder = backbone_file().parent
    patches = FeatureStore(folder, folder).get(digest("scenery"), make)["patches"]
    return Patches.of_nothing(patches, np.ones(classes, bool))
