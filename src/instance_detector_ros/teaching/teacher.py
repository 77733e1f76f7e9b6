"""A whole teaching: features, a classifier, a second one that has seen its mistakes, thresholds."""

from __future__ import annotations

import shutil
from functools import partial
from pathlib import Path

import numpy as np

from instance_detector_ros.features import (
    CROP_SIDE,
    Features,
    coverage,
    crop,
    pooled,
    window,
    with_patches,
)
from instance_detector_ros.head import Head
from instance_detector_ros.model import BACKBONE_FILE, HEAD_FILE, TaughtCard, as_detections
from instance_detector_ros.search import FINE_PATCHES, search
from instance_detector_ros.teaching.backbone import backbone_file
from instance_detector_ros.teaching.canvases import photographed
from instance_detector_ros.teaching.fitting import Patches, Template, fit_head
from instance_detector_ros.teaching.objects import (
    PHOTO_SIDE,
    Segmenter,
    object_features,
    object_key,
    object_mask,
    object_patches,
    object_size,
    object_views,
)
from instance_detector_ros.teaching.scenery import scenery
from instance_detector_ros.teaching.scenes import Scene, possible_objects, scenery_patches
from instance_detector_ros.teaching.store import (
    Arrays,
    FeatureStore,
    digest,
    file_digest,
    picture_digest,
)
from instance_detector_ros.teaching.thresholds import class_thresholds
from roomsight_core.datasets.dataset import Sample
from roomsight_core.datasets.examples import Example, load_examples
from roomsight_core.io.images import read_image
from roomsight_core.utils.logs import progress
from roomsight_core.utils.sampling import spread

PHOTOS_AN_OBJECT, MAX_PHOTOS = 4, 24  # that are also learnt whole, with their surroundings
OBJECTS_A_PHOTO = 8  # in those; of any more, it is learnt only that they are not background
REJECTED_COPIES = 6  # of a rejected crop, each in other light


class Teacher:
    """`folder` is the new model's, and `old` is where an earlier one's features may be."""

    def __init__(self, folder: Path, old: Path, segment: Segmenter, device: str, seed: int) -> None:
        self._folder, self._segmenter, self._seed = folder, segment, seed
        self._store, self._features = FeatureStore(old, folder), Features(backbone_file(), device)

    def teach(self, card: TaughtCard, samples: list[Sample], footage: list[Example]) -> None:
        """Fills in `card`'s thresholds and sizes, and writes the rest of the model."""
        classes = card.classes
        showing = {
            name: [each for each in samples if name in each.truth.required.names]
            for name in classes
        }
        parts, templates = self._objects(showing)
        rejected = [each.rejected.name for each in samples if each.rejected]
        self._rejections = [rejected.count(name) for name in classes]
        for sample in (each for each in samples if each.rejected and each.rejected.name in classes):
            self._add_rejection(sample, classes, parts, templates)
        parts.append(scenery_patches(self._features, len(classes)))
        scenes = []
        for sample in progress(_photos(showing, samples), "Reading photos"):
            scenes.append(self._add_photo(sample, classes, parts))
        unlabelled: list[Scene] = []
        for example in progress(footage, "Reading the room"):
            scene = Scene.of(example.frame.rgb, example.truth, self._features, self._store)
            parts += scene.patches(classes)
            (scenes if example.truth.exhaustive is None else unlabelled).append(scene)
        head = self._fit(card, parts, templates, scenes)
        for scene in progress(unlabelled, "Looking for mistakes"):
            found = as_detections(search(self._features, head, scene.rgb, scene.views), card)
            parts += scene.patches(classes, possible_objects(found))
        if unlabelled:
            head = self._fit(card, parts, templates, scenes)
        card.sizes = {name: size for name in classes if (size := object_size(showing[name], name))}
        head.save(self._folder / HEAD_FILE)
        shutil.copyfile(backbone_file(), self._folder / BACKBONE_FILE)

    def _objects(self, showing: dict[str, list[Sample]]) -> tuple[list[Patches], list[Template]]:
        parts, templates = [], []
        for label, (name, samples) in enumerate(progress(showing.items(), "Learning objects")):
            arrays = self._store.get(
                object_key(samples, name), partial(self._object_features, samples, name)
            )
            parts.append(object_patches(arrays, label, len(showing)))
            templates += [Template(each, label, False) for each in arrays["templates"]]
        return parts, templates

    def _object_features(self, samples: list[Sample], name: str) -> Arrays:
        return object_features(
            object_views(samples, name, self._segment), self._features, scenery()
        )

    def _segment(self, rgb: np.ndarray, box: np.ndarray) -> np.ndarray:
        key = picture_digest(rgb, box.tolist())
        bits = self._store.get(key, lambda: {"bits": np.packbits(self._segmenter(rgb, box), 1)})[
            "bits"
        ]
        return np.unpackbits(bits, 1, rgb.shape[1])

    def _add_photo(self, sample: Sample, classes: list[str], parts: list[Patches]) -> Scene:
        example = load_examples([sample], PHOTO_SIDE)[0]
        scene = Scene.of(example.frame.rgb, example.truth, self._features, self._store)
        parts += scene.patches(classes)
        for row in spread(np.flatnonzero(~example.truth.difficult).tolist(), OBJECTS_A_PHOTO):
            mask = object_mask(example, row, self._segment)
            parts += scene.positives(mask, classes.index(example.truth.names[row]), len(classes))
        return scene

    def _add_rejection(
        self, sample: Sample, classes: list[str], parts: list[Patches], templates: list[Template]
    ) -> None:
        assert sample.rejected
        box, label = np.array(sample.rejected.box), classes.index(sample.rejected.name)

        square = window(box)

        def make() -> Arrays:
            rng, rgb = np.random.default_rng(0), read_image(sample.image)
            picture = crop(rgb, square)
            copies = [photographed(rng, picture.copy()) for _ in range(REJECTED_COPIES)]
            # A large thing gets no closer look, so it is also kept as the whole view shows it.
            view = self._features([with_patches(rgb, FINE_PATCHES)])[0]
            whole = pooled(view, _box_coverage(box, rgb.shape, view) ** 2)
            return {"grids": self._features([picture, *copies]), "whole": whole}

        arrays = self._store.get(digest(file_digest(sample.image), box.tolist()), make)
        grids = arrays["grids"]
        in_crop = (box - np.tile(square[:2], 2)) * CROP_SIDE / (square[2] - square[0])
        shares = _box_coverage(in_crop, (CROP_SIDE, CROP_SIDE), grids[0])
        parts.append(
            Patches.of_nothing(
                grids[:, shares > shares.max() / 2], np.arange(len(classes)) == label
            )
        )
        for features in (pooled(grids[0], shares), arrays["whole"]):
            templates.append(Template(features, label, True))

    def _fit(
        self, card: TaughtCard, parts: list[Patches], templates: list[Template], scenes: list[Scene]
    ) -> Head:
        """Also sets the card's thresholds, by `scenes`."""
        head = fit_head(parts, templates, self._seed)
        judged = [
            pair
            for scene in scenes
            for pair in scene.judge(
                search(self._features, head, scene.rgb, scene.views), card.classes
            )
        ]
        card.class_thresholds = class_thresholds(judged, self._rejections)
        return head


def _box_coverage(box: np.ndarray, size: tuple[int, ...], grid: np.ndarray) -> np.ndarray:
    """The share of each of a grid's patches that a box covers, in a picture of that shape."""
    inside, (x1, y1, x2, y2) = np.zeros(size[:2], np.uint8), box.astype(int)
    inside[y1 : y2 + 1, x1 : x2 + 1] = 1
    return coverage(inside, *grid.shape[:2])


def _photos(showing: dict[str, list[Sample]], samples: list[Sample]) -> list[Sample]:
    """A few for each object, and some of those that show none."""
    count = max(1, min(PHOTOS_AN_OBJECT, MAX_PHOTOS // len(showing)))
    empty = [each for each in samples if not each.truth.names and not each.rejected]
    return list(
        dict.fromkeys(
            [
                *(each for mine in showing.values() for each in spread(mine, count)),
                *spread(empty, MAX_PHOTOS),
            ]
        )
    )
