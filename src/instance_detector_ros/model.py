"""A taught model, as `Detector` and the nodes run it."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from instance_detector_ros.features import Features, with_patches
from instance_detector_ros.head import Head
from instance_detector_ros.search import Found, search, whole_views
from instance_detector_ros.sizes import SizeFilter
from roomsight_core.inference.card import Card
from roomsight_core.inference.lifting import lift
from roomsight_core.types.boxes import as_boxes
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame

KIND = "taught"
GLANCE_PATCHES = 400  # enough for objects from about a fifteenth of the picture's width
BACKBONE_FILE, HEAD_FILE = "backbone.onnx", "head.npz"


class TaughtCard(Card):
    class_thresholds: list[Annotated[float, Field(gt=0, lt=1)]]
    """Of each class's raw score. Reported scores are scaled so that each of these is 0.5."""
    sizes: dict[str, float] = Field(default_factory=dict)
    """In metres, of the objects that were taught with depth."""


class TaughtModel:
    graph, takes_depth = "float", True

    def __init__(self, folder: Path, device: str, threads: int) -> None:
        self.card, self._head = TaughtCard.read(folder), Head.load(folder / HEAD_FILE)
        if (
            not len(self.card.classes)
            == len(self.card.class_thresholds)
            == len(self._head.class_bias)
        ):
            raise InputError(
                f"{folder}: its card and its {HEAD_FILE} have different numbers of classes"
            )
        self._features = Features(folder / BACKBONE_FILE, device, threads)
        self.runtime, self._sizes = self._features.graph.name, SizeFilter(self.card.sizes)

    def __call__(self, frame: Frame, threshold: float) -> Detections:
        return self._detect(frame, threshold, whole_views(self._features, frame.rgb))

    def glance(self, frame: Frame, threshold: float) -> Detections:
        view = self._features([with_patches(frame.rgb, GLANCE_PATCHES)])[0]
        return self._detect(frame, threshold, [view, view])

    def _detect(self, frame: Frame, threshold: float, views: list[np.ndarray]) -> Detections:
        searched = search(self._features, self._head, frame.rgb, views)
        found = as_detections(searched, self.card).above(threshold)
        if frame.depth is None or frame.camera is None:
            return found
        return found[
            self._sizes.plausible(found, lift(found.boxes, frame.depth, frame.camera, found.masks))
        ]


def as_detections(found: list[Found], card: TaughtCard) -> Detections:
    scores = [
        np.interp(each.score, [0, card.class_thresholds[each.label], 1], [0, 0.5, 1])
        for each in found
    ]
    boxes, names = (
        as_boxes([each.box for each in found]),
        [card.classes[each.label] for each in found],
    )
    detections = Detections(boxes, np.array(scores), names, masks=[each.mask for each in found])
    return detections[np.argsort(-detections.scores, kind="stable")]
