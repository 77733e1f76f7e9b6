"""A whole training: read, fit, export, score."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from roomsight_core.augment.clutter import clutter, other_background
from roomsight_core.datasets.dataset import Dataset, Sample, captures, fingerprint
from roomsight_core.datasets.examples import Example, TrainingData, load_examples
from roomsight_core.datasets.footage import Footage, sample_footage
from roomsight_core.datasets.holdout import hold_out
from roomsight_core.datasets.load import load_dataset
from roomsight_core.export.deploying import MAX_SCORED, detect_all
from roomsight_core.export.graphs import Eager
from roomsight_core.inference.graph_model import GraphCard
from roomsight_core.io.atomic import require_space, staged
from roomsight_core.pretrained.device import training_device
from roomsight_core.scoring.scores import score
from roomsight_core.training.checkpoint import VERSION, Checkpoint
from roomsight_core.training.distributed import ProcessGroup
from roomsight_core.training.finish import write_model
from roomsight_core.training.job import Job
from roomsight_core.training.loop import fit
from roomsight_core.training.recipe import Recipe
from roomsight_core.types import boxes
from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import logger, warn
from roomsight_core.utils.process import quiet_loggers
from roomsight_core.utils.sampling import spread

SPARE_DETAIL = 1.25  # pictures are held this much larger than the input, for zooming in
MAX_BACKGROUNDS = 1000  # frames, over all sources
HELD_BACKGROUNDS = 0.15  # of each source, kept out of training to choose the threshold
UNSEEN_CLUTTER = 100  # generated pictures with no object, for the same purpose
WATCHED_IMAGES = 40  # of validation, scored during training
DISK_COPIES = 7  # of the weights: two checkpoints with optimiser state, or one and the model
FARTHER = 3  # times as far off as in a capture: how a robot sees a collected object


RoomLabeller = Callable[[int], Footage]
"""From a long side in pixels to room footage with true boxes."""


class Trained(NamedTuple):
    card: GraphCard
    footage: Footage
    """Of the room and the background."""


def train(job: Job, recipe: Recipe, label_room: RoomLabeller | None = None) -> Trained | None:
    """Under `torchrun`, only the first process writes the model and returns it."""
    job.check_out()
    group = ProcessGroup(training_device(job.device))
    others_are_silent = nullcontext() if group.is_main_process else quiet_loggers(logger.name)
    with others_are_silent, torch.random.fork_rng([]):
        return _train(job, recipe, group, label_room)


def _train(
    job: Job, recipe: Recipe, group: ProcessGroup, label_room: RoomLabeller | None
) -> Trained | None:
    class_map = job.class_map
    dataset = load_dataset(job.dataset, ("train", "val"), class_map)
    warn(dataset.problems)
    if recipe.needs_depth:
        _require_depth(dataset, job.kind)
    samples, held = _split(dataset)
    samples = [sample for sample in samples if not (job.upright and sample.mirrored)]
    classes = _classes(dataset, samples)
    long_sides = [max(sample.width, sample.height) for sample in samples]
    fractions = [
        boxes.sizes(sample.truth.required.boxes)
        / (side if sample.truth.exhaustive is None else side * FARTHER)
        for sample, side in zip(samples, long_sides, strict=True)
    ]
    size = recipe.choose_input_size(np.concatenate(fractions), int(np.median(long_sides)))
    detail = round(SPARE_DETAIL * size.long_side)
    footage = sample_footage(job.backgrounds, job.topic, MAX_BACKGROUNDS, detail, HELD_BACKGROUNDS)
    if label_room:
        footage += label_room(detail)
    backgrounds = [each for each in footage.seen if not each.truth.names]
    examples = load_examples(samples, detail, recipe.needs_depth)
    examples += [each for each in footage.seen if each.truth.names]
    if not recipe.takes_open_labels:
        examples = with_closed_labels(examples, classes, job.seed)
    data = TrainingData(classes, examples, backgrounds, job.upright)
    validation = load_examples(spread(held, MAX_SCORED), 2 * size.long_side, recipe.needs_depth)

    torch.default_generator.manual_seed(job.seed)
    recipe.prepare(data, size, job.seed)
    if group.is_main_process:
        weights = sum(each.nbytes for each in recipe.network.state_dict().values())
        require_space(job.out, DISK_COPIES * weights)
    settings = recipe.settings.model_dump(mode="json") | {
        "seed": job.seed,
        "upright": job.upright,
        "dataset": fingerprint(dataset.usable("train")),
        "train_images": len(samples),
        "background_images": len(backgrounds),
    }
    card = GraphCard(
        kind=job.kind,
        preset=job.preset,
        classes=classes,
        input_size=size,
        nms_iou=recipe.nms_iou,
        class_map=class_map.groups if class_map else None,
    )
    watched = spread(validation, WATCHED_IMAGES)

    def validate() -> dict[str, float]:
        found = detect_all(Eager(recipe.network), card, watched)
        averages = score([example.truth for example in watched], found).averages()
        return {name: averages[name] or 0.0 for name in ("map50", "map50_95")}

    place = f"{group.device}, in {group.size} processes" if group.size > 1 else group.device
    logger.info(
        f"{len(classes)} classes, {len(samples)} images, input {size.long_side} px, on {place}."
    )
    checkpoint = Checkpoint(job.checkpoint, json.dumps([VERSION, card.model_dump(), settings]))
    history = fit(
        recipe,
        job.budget.or_steps(recipe.steps_needed(data)),
        job.seed,
        group,
        checkpoint,
        validate,
    )
    if not group.is_main_process:
        return None

    recipe.release()
    card.scores = {"same_capture": bool(captures(held) & captures(samples))}
    logger.info("Exporting, quantising and scoring.")
    card.recipe = settings | {
        "steps": history.step,
        "seconds": round(history.seconds, 1),
        "captures": sorted(captures(samples)),
    }
    empty = footage.held + clutter(np.random.default_rng([job.seed, 1]), UNSEEN_CLUTTER)[0]
    with staged(job.out, job.check_out) as folder:
        write_model(folder, card, recipe, history, data, validation, empty)
    checkpoint.path.unlink()
    return Trained(card, footage)


def _split(dataset: Dataset) -> tuple[list[Sample], list[Sample]]:
    samples = dataset.usable("train")
    _require_objects(dataset, "train", samples)
    if "val" in dataset.splits:
        _require_objects(dataset, "val", dataset.usable("val"))
        return samples, dataset.usable("val")
    kept, held = hold_out(samples)
    logger.info(
        f"No validation split: set aside {len(held)} of {len(samples)} images, and "
        f"{len(samples) - len(kept) - len(held)} neighbours as a gap."
    )
    return kept, held


def with_closed_labels(examples: list[Example], classes: list[str], seed: int) -> list[Example]:
    """With partial labels, only the labelled objects are kept: the rest may hold others."""
    rng, closed = np.random.default_rng(seed), []
    for example in examples:
        exhaustive = example.truth.exhaustive
        if (
            exhaustive is None
            or exhaustive.issuperset(classes)
            or (example.sample and example.sample.rejected)
        ):
            closed.append(example)
        elif example.truth.names:
            frame = other_background(rng, replace(example.frame, masks=example.masks()))
            closed.append(Example(replace(frame, masks=None), True, example.sample))
    return closed


def _require_depth(dataset: Dataset, kind: str) -> None:
    samples = dataset.usable("train")
    without = [sample for sample in samples if not sample.depth]
    if len(without) == len(samples):
        raise InputError(
            f"{dataset.root}: {kind} needs depth, and there is none: add a 16-bit PNG of "
            "millimetres for each image, under its name in a depth folder, or train gp-faster"
        )
    if without:
        logger.warning(f"{without[0].image} and {len(without) - 1} more have no depth")


def _require_objects(dataset: Dataset, split: str, samples: list[Sample]) -> None:
    if not any(sample.truth.required.names for sample in samples):
        raise InputError(f"{dataset.root}: the {split} split has no labelled object")


def _classes(dataset: Dataset, samples: list[Sample]) -> list[str]:
    present = {name for sample in samples for name in sample.truth.names}
    warn(
        f"class {name!r} has no box in train; left out"
        for name in dataset.classes
        if name not in present
    )
    return [name for name in dataset.classes if name in present]
