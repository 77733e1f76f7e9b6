"""`teach`: a detector of particular objects in seconds."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from instance_detector_ros.model import BACKBONE_FILE, HEAD_FILE, KIND, TaughtCard
from instance_detector_ros.teaching.store import FOLDER
from roomsight.api.calls import Classes, StrPath, as_class_map, as_path, as_paths, library_call
from roomsight.api.detector import Detector
from roomsight.api.results import Result
from roomsight.api.segmenting import box_segmenter
from roomsight.api.trust import (
    Trust,
    has_independent_test,
    held_out_false_detections,
)
from roomsight_core.datasets.dataset import captures
from roomsight_core.datasets.footage import sample_footage
from roomsight_core.datasets.load import load_dataset
from roomsight_core.inference.card import CARD_FILE, Card
from roomsight_core.io.atomic import claimed, staged
from roomsight_core.types.errors import InputError, argument
from roomsight_core.types.ground_truth import UNLABELLED
from roomsight_core.types.table import Table
from roomsight_core.utils.logs import warn

ROOM_FRAMES = 48  # evenly spaced, over all sources
GOOD_MASK = 0.9  # its fit to the box, and its quality
ROOM_SIDE = 1024  # pixels
HELD_ROOM = 0.15  # the end of each source, kept for counting false detections


class TeachResult(Trust, Result):
    model: str
    classes: list[str]
    seconds: float

    def _parts(self) -> Iterator[str | Table]:
        yield from self._trust_parts()
        yield f"Taught {', '.join(self.classes)} to {self.model} in {self.seconds:.0f} s."


def _check_out(out: Path) -> None:
    """A taught model is updated. Nothing else is ever replaced."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    names = {path.name for path in out.iterdir()} if out.is_dir() else {""}
    features = {path.suffix for path in out.glob(f"{FOLDER}/*")}
    if (
        names - {CARD_FILE, BACKBONE_FILE, HEAD_FILE, FOLDER}
        or features - {".npz"}
        or Card.read(out).kind != KIND
    ):
        raise InputError(
            f"{out}: holds something other than a taught model; choose another {argument('out')}"
        )


@library_call
def teach(
    dataset: StrPath,
    out: StrPath,
    *,
    room: StrPath | Sequence[StrPath] | None = None,
    background: StrPath | Sequence[StrPath] | None = None,
    topic: str | None = None,
    classes: Classes | None = None,
    sam: StrPath | None = None,
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0,
    device: str = "auto",
) -> TeachResult:
    """Make a detector of the objects in a dataset's train split, from one photo of each or many.

    Call it again after a change to the dataset, and only what changed is redone. `room` is
    unlabelled photos, video or a bag of the robot's rooms, with or without the objects.
    `background` is the same, but known to show none of them.
    """
    start, folder, class_map = time.monotonic(), as_path(out), as_class_map(classes)
    with claimed(folder):
        _check_out(folder)
        loaded = load_dataset(as_path(dataset), ("train",), class_map)
        warn(loaded.problems)
        samples = loaded.usable("train")
        present = {name for sample in samples for name in sample.truth.required.names}
        if not present:
            raise InputError(f"{loaded.root}: the train split has no labelled object")
        sample = partial(
            sample_footage,
            topic=topic,
            count=ROOM_FRAMES,
            long_side=ROOM_SIDE,
            held_share=HELD_ROOM,
        )
        footage = sample(as_paths(room), truth=UNLABELLED) + sample(as_paths(background))
        from instance_detector_ros.teaching.teacher import Teacher

        names = [name for name in loaded.classes if name in present]
        card = TaughtCard(
            kind=KIND,
            classes=names,
            class_thresholds=[],
            class_map=class_map.groups if class_map else None,
            recipe={
                "seed": seed,
                "train_images": len(samples),
                "room_images": len(footage.seen),
                "captures": sorted(captures(samples)),
            },
        )
        with staged(folder, partial(_check_out, folder)) as fresh:
            segment = box_segmenter(as_path(sam) if sam else None, device, GOOD_MASK)
            Teacher(fresh, folder, segment, device, seed).teach(card, samples, footage.seen)
            card.write(fresh)
    false = (
        held_out_false_detections(Detector(folder, device=device), footage)
        if footage.held
        else None
    )
    independent = has_independent_test(loaded.root, captures(samples))
    return TeachResult(
        model=str(folder),
        classes=card.classes,
        independent=independent,
        seconds=round(time.monotonic() - start, 1),
        false_detections=false,
    )
