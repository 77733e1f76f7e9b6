"""`eval`: a model's deployed graph against a dataset."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from roomsight.api.calls import StrPath, as_path, as_paths, library_call
from roomsight.api.detector import Detector
from roomsight.api.results import Record, Result
from roomsight.api.trust import FalseDetections
from roomsight_core.datasets.class_map import ClassMap
from roomsight_core.datasets.dataset import SPLITS, Dataset, Sample, captures, fingerprint
from roomsight_core.datasets.footage import Clock, mean_rate
from roomsight_core.datasets.holdout import hold_out
from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.sources import read_frames, sample_frame
from roomsight_core.datasets.split_names import SPLIT_WORDS
from roomsight_core.inference.card import Card
from roomsight_core.scoring.scores import SCORE_FLOOR, score
from roomsight_core.types.errors import InputError, argument
from roomsight_core.types.table import Table
from roomsight_core.utils.logs import logger, progress, warn
from roomsight_core.utils.parallel import parallel_map

HEADINGS = {
    "map50": "mAP50",
    "map50_95": "mAP50-95",
    "map50_voc07": "VOC07",
    "precision": "precision",
    "recall": "recall",
    "accuracy": "accuracy",
    "tp": "TP",
    "fp": "FP",
    "fn": "FN",
}


class Metrics(Record):
    """An average is None where there is no true object. Counts are at the model's threshold."""

    map50: float | None = None
    map50_95: float | None = None
    map50_voc07: float | None = None
    tp: int | None = None
    fp: int | None = None
    fn: int | None = None
    precision: float | None = None
    recall: float | None = None
    accuracy: float | None = None


def metrics_table(classes: Mapping[str, Metrics], overall: Metrics) -> Table:
    keys = [key for key in HEADINGS if getattr(overall, key) is not None]
    rows = [
        [name, *(getattr(each, key) for key in keys)]
        for name, each in [*classes.items(), ("all", overall)]
    ]
    return Table(["class", *(HEADINGS[key] for key in keys)], rows)


class EvalResult(Metrics, Result):
    split: str
    images: int
    graph: str
    threshold: float
    classes: dict[str, Metrics]
    not_scored: list[str]
    """The model's classes that no image shows."""
    same_capture: bool
    """Whether some of the images are from captures that were trained on."""
    false_detections: FalseDetections | None = None

    def _parts(self) -> Iterator[str | Table]:
        yield from self._score_parts()
        if self.false_detections:
            yield f"Where there is nothing to find: {self.false_detections}"

    def _score_parts(self) -> Iterator[str | Table]:
        graph = f"{self.graph} graph, threshold {self.threshold:.2f}"
        if self.images:
            yield f"{self.images} {self.split} images, {graph}"
            yield metrics_table(self.classes, self)
        if self.not_scored:
            yield f"Not scored, since no picture shows them: {', '.join(self.not_scored)}."
        if self.same_capture:
            yield "Same capture: frames like these were trained on, so the scores are too high."


def choose_samples(
    dataset: Dataset, split: str | None, trained_on: str | None = None
) -> tuple[str, list[Sample]]:
    """By default the last of train, val and test that there is.

    `trained_on` is the fingerprint of a model's training data. Of that data, the default is the
    part that training set aside.
    """
    if split is not None and split not in SPLIT_WORDS:
        raise InputError(f"there is no split {split!r}; the choices are {', '.join(SPLITS)}")
    name = SPLIT_WORDS[split] if split else ["train", *dataset.splits][-1]
    if name == "train" and not split and fingerprint(dataset.usable("train")) == trained_on:
        name = "val"
    if name == "val" and "val" not in dataset.splits and "train" in dataset.splits:
        logger.info("No validation split: using the images that training sets aside.")
        return name, hold_out(dataset.usable("train"))[1]
    return name, dataset.usable(name)


def _trained_captures(card: Card, dataset: Dataset) -> set[str]:
    """A card need not list them: its fingerprint then says whether this is its training data."""
    train = [sample for sample in dataset.splits.get("train", []) if sample.usable]
    return (
        captures(train)
        if fingerprint(train) == card.recipe.get("dataset")
        else set(card.recipe.get("captures", []))
    )


def _count_all(detector: Detector, paths: list[Path], topic: str | None) -> FalseDetections:
    counts, clocks = [], [Clock() for _ in paths]
    for path, clock in zip(paths, clocks, strict=True):
        for frame in progress(map(clock, read_frames(path, topic, depth=True)), "Searching"):
            found = detector(frame.rgb, frame.depth, frame.camera)
            counts.append(len(found.above(detector.card.threshold)))
    return FalseDetections.of(counts, mean_rate([clock.rate or 0 for clock in clocks]))


@library_call
def evaluate(
    model: StrPath,
    dataset: StrPath | None = None,
    split: str | None = None,
    *,
    empty: StrPath | Sequence[StrPath] | None = None,
    topic: str | None = None,
    depth: bool = True,
    device: str = "auto",
) -> EvalResult:
    """Score a model, as it is deployed, on a split: by default the last of train, val and test.

    With `depth` false, a model that takes depth is scored without it. `empty` is photos, a video
    or a bag that shows none of the objects: every detection in it is counted as false.
    """
    detector = Detector(model, threshold=SCORE_FLOOR, device=device)
    card = detector.card
    if dataset is None and not empty:
        raise InputError(f"give a dataset to score on, or {argument('empty', 'PATH')}, or both")
    false: dict[str, Any] = (
        {"false_detections": _count_all(detector, as_paths(empty), topic)} if empty else {}
    )
    if dataset is None:
        false |= {"split": "", "images": 0, "same_capture": False, "not_scored": [], "classes": {}}
        return EvalResult(graph=detector.model.graph, threshold=card.threshold, **false)
    loaded = load_dataset(
        as_path(dataset), class_map=ClassMap(card.class_map) if card.class_map else None
    )
    warn(loaded.problems)
    name, samples = choose_samples(loaded, split, card.recipe.get("dataset"))
    unknown = {name for sample in samples for name in sample.truth.names} - set(card.classes)
    warn(
        f"the model has no class {name!r}; its objects count as misses" for name in sorted(unknown)
    )
    if not (depth and detector.model.takes_depth):
        samples = [replace(sample, depth=None) for sample in samples]
    frames = parallel_map(sample_frame, progress(samples, "Scoring"))
    found = [detector(frame.rgb, frame.depth, frame.camera) for frame in frames]
    scores = score([sample.truth for sample in samples], found)
    return EvalResult(
        split=name,
        images=len(samples),
        graph=detector.model.graph,
        same_capture=bool(captures(samples) & _trained_captures(card, loaded)),
        not_scored=scores.not_scored(card.classes),
        **scores.to_json(card.threshold) | false,
    )
