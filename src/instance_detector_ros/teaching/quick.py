"""A throwaway detector of one object, with which labelling finds it in other pictures."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from instance_detector_ros.features import Features
from instance_detector_ros.model import KIND, TaughtCard, as_detections
from instance_detector_ros.search import search, whole_views
from instance_detector_ros.teaching.backbone import backbone_file
from instance_detector_ros.teaching.canvases import View
from instance_detector_ros.teaching.fitting import Template, fit_head
from instance_detector_ros.teaching.objects import PHOTO_SIDE, object_features, object_patches
from instance_detector_ros.teaching.scenery import scenery
from instance_detector_ros.teaching.scenes import Scene, scenery_patches
from instance_detector_ros.teaching.thresholds import USUAL
from roomsight_core.io.images import shrunk
from roomsight_core.types.boxes import mask_box
from roomsight_core.types.detections import Detections
from roomsight_core.types.ground_truth import GroundTruth
from roomsight_core.utils.sampling import spread

WHOLE_PHOTOS = 2  # of the views, that are also learnt with their surroundings


class QuickTeacher:
    def __init__(self, device: str) -> None:
        self._features = Features(backbone_file(), device)

    def __call__(
        self, examples: Sequence[tuple[np.ndarray, np.ndarray]]
    ) -> Callable[[np.ndarray], Detections]:
        """From pictures, each with the object's mask."""
        features, name = self._features, "object"
        views = [_view(rgb, mask) for rgb, mask in examples]
        arrays = object_features(views, features, scenery())
        parts = [object_patches(arrays, 0, 1), scenery_patches(features, 1)]
        for view in spread(views, WHOLE_PHOTOS):
            truth = GroundTruth(mask_box(view.mask), [name])
            scene = Scene(view.rgb, truth, whole_views(features, view.rgb))
            parts += scene.patches([name]) + scene.positives(view.mask, 0, 1)
        head = fit_head(parts, [Template(each, 0, False) for each in arrays["templates"]], 0)
        card = TaughtCard(kind=KIND, classes=[name], class_thresholds=[USUAL[0]])
        return lambda rgb: as_detections(search(features, head, rgb), card)


def _view(rgb: np.ndarray, mask: np.ndarray) -> View:
    rgb, mask = (shrunk(each, PHOTO_SIDE) for each in (rgb, mask))
    return View(rgb, mask, np.zeros_like(mask))
