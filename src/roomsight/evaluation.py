"""`eval`: a model's deployed graph against a dataset."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from roomsight_core.datasets.class_map import ClassMap
from roomsight_core.datasets.dataset import SPLITS, Dataset, Sample, fingerprint, shares_captures
from roomsight_core.datasets.folder import SPLIT_WORDS
from roomsight_core.datasets.holdout import hold_out
from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.sources import sample_frame
from roomsight_core.inference.detector import Detector
from roomsight_core.scoring.scores import SCORE_FLOOR, score
from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import progress, say, warn
from roomsight_core.utils.parallel import parallel_map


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
        say("No validation split: using the images that training sets aside.")
        return name, hold_out(dataset.usable("train"))[1]
    return name, dataset.usable(name)


def evaluate(
    model: Path, root: Path, split: str | None, depth: bool, device: str
) -> dict[str, Any]:
    detector = Detector(model, threshold=SCORE_FLOOR, device=device)
    card = detector.card
    dataset = load_dataset(root, class_map=ClassMap(card.class_map) if card.class_map else None)
    warn(dataset.problems)
    name, samples = choose_samples(dataset, split, card.recipe.get("dataset"))
    unknown = {name for sample in samples for name in sample.truth.names} - set(card.classes)
    warn(
        f"the model has no class {name!r}; its objects count as misses" for name in sorted(unknown)
    )
    if not (depth and card.input_size.depth_stride):
        samples = [replace(sample, depth=None) for sample in samples]
    frames = parallel_map(sample_frame, progress(samples, "Scoring"))
    found = [detector(frame.rgb, frame.depth, frame.camera) for frame in frames]
    scores = score([sample.truth for sample in samples], found).to_json(card.threshold)
    scores["same_capture"] = shares_captures(samples, dataset.splits.get("train", []))
    return {"split": name, "images": len(samples), "graph": detector.graph, **scores}
