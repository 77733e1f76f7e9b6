"""The one scorer. pycocotools matches the boxes; every figure is read from its matches."""

from __future__ import annotations

import contextlib
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from roomsight_core.types.boxes import box_iou, to_xywh
from roomsight_core.types.detections import Detections
from roomsight_core.types.ground_truth import GroundTruth

SCORE_FLOOR = 0.01
"""Detections down to this score enter a precision-recall curve."""
Row = tuple[int, list[float], float]
"""An image's position, a box as x, y, width, height, and its score (0 if difficult)."""


@dataclass(frozen=True)
class Counts:
    """True positives at IoU 0.5, false positives and misses."""

    tp: int = 0
    fp: int = 0
    fn: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    def to_json(self) -> dict[str, Any]:
        return {
            "tp": self.tp,
            "fp": self.fp,
            "fn": self.fn,
            "precision": self.tp / max(1, self.tp + self.fp),
            "recall": self.tp / max(1, self.tp + self.fn),
            "accuracy": self.tp / max(1, self.tp + self.fp + self.fn),
        }


@dataclass(frozen=True)
class ClassScores:
    objects: int
    true_positives: np.ndarray
    """The scores of the true positives."""
    false_positives: np.ndarray
    """The scores of the false positives."""
    precision: np.ndarray
    """At 10 IoU thresholds by 101 recall levels."""

    def counts(self, threshold: float) -> Counts:
        found = int((self.true_positives >= threshold).sum())
        return Counts(found, int((self.false_positives >= threshold).sum()), self.objects - found)


@dataclass(frozen=True)
class Scores:
    classes: dict[str, ClassScores]

    def counts(self, threshold: float) -> Counts:
        return sum((scores.counts(threshold) for scores in self.classes.values()), Counts())

    def averages(self) -> dict[str, Any]:
        """Means over the classes that have objects; None where none has."""
        curves = np.array([each.precision for each in self.classes.values() if each.objects])
        if not len(curves):
            return dict.fromkeys(["map50", "map50_95", "map50_voc07"])
        return {
            "map50": float(curves[:, 0].mean()),
            "map50_95": float(curves.mean()),
            "map50_voc07": float(curves[:, 0, ::10].mean()),
        }

    def not_scored(self, names: Iterable[str]) -> list[str]:
        """Those of these classes that have no true object, and so are in no average."""
        return [
            name for name in names if name not in self.classes or not self.classes[name].objects
        ]

    def summary(self, threshold: float) -> dict[str, Any]:
        return self.averages() | self.counts(threshold).to_json()

    def to_json(self, threshold: float) -> dict[str, Any]:
        each = {name: Scores({name: one}).summary(threshold) for name, one in self.classes.items()}
        return self.summary(threshold) | {"threshold": threshold, "classes": each}


def score(truths: Sequence[GroundTruth], found: Sequence[Detections]) -> Scores:
    """Score each image's detections against its true boxes."""
    if len(truths) != len(found):
        raise ValueError(f"{len(truths)} images have truth but {len(found)} have detections")
    found = [judged(truth, each) for truth, each in zip(truths, found, strict=True)]
    wanted = _by_class((truth.boxes, ~truth.difficult, truth.names) for truth in truths)
    answers = _by_class((each.boxes, each.scores, each.names) for each in found)
    names = sorted({*wanted, *answers})
    return Scores({name: _class_scores(wanted[name], answers[name]) for name in names})


def judged(truth: GroundTruth, found: Detections) -> Detections:
    """A class that is not fully labelled in a picture is judged only on its labelled objects."""
    if truth.exhaustive is None:
        return found
    known = np.array([name in truth.exhaustive for name in found.names], bool)
    return found[known | (box_iou(found.boxes, truth.boxes).max(1, initial=0) >= 0.5)]


def _by_class(
    images: Iterable[tuple[np.ndarray, np.ndarray, list[str]]],
) -> defaultdict[str, list[Row]]:
    rows = defaultdict(list)
    for index, (boxes, scores, names) in enumerate(images):
        for box, confidence, name in zip(
            to_xywh(boxes).tolist(), scores.tolist(), names, strict=True
        ):
            rows[name].append((index, box, confidence))
    return rows


def _class_scores(wanted: list[Row], answers: list[Row]) -> ClassScores:
    """A class at a time, since pycocotools would visit every image for every class."""
    images = {image for image, _, _ in wanted + answers}
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(_as_coco(wanted, images), _as_coco(answers, images), "bbox")
        evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, np.inf]], ["all"]
        evaluation.params.maxDets = [100]
        evaluation.evaluate()
        evaluation.accumulate()
    matches: list[Any] = list(evaluation.evalImgs)
    scores = np.concatenate([image["dtScores"] for image in matches]).astype(np.float32)
    matched = np.concatenate([image["dtMatches"][0] for image in matches]) > 0
    counted = ~np.concatenate([image["dtIgnore"][0] for image in matches]).astype(bool)
    return ClassScores(
        objects=sum(confidence > 0 for _, _, confidence in wanted),
        true_positives=scores[matched & counted],
        false_positives=scores[~matched & counted],
        precision=evaluation.eval["precision"][:, :, 0, 0, 0],
    )


def _as_coco(rows: list[Row], images: set[int]) -> COCO:
    annotations = [
        {
            "id": number,
            "image_id": image,
            "category_id": 0,
            "bbox": box,
            "score": confidence,
            "iscrowd": 0,
            # An area out of range is how pycocotools is told to ignore a difficult object.
            "area": box[2] * box[3] if confidence > 0 else -1,
        }
        for number, (image, box, confidence) in enumerate(rows, 1)
    ]
    content: Any = {
        "images": [{"id": image} for image in images],
        "categories": [{"id": 0}],
        "annotations": annotations,
    }
    coco = COCO()
    coco.dataset = content
    coco.createIndex()
    return coco
