"""`train`: a dataset to a model."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from roomsight.api.calls import Classes, StrPath, as_class_map, as_path, as_paths, library_call
from roomsight.api.detector import Detector
from roomsight.api.evaluation import EvalResult
from roomsight.api.room_labels import label_room
from roomsight.api.trust import Trust, has_independent_test, held_out_false_detections
from roomsight.registry import recipe_for
from roomsight_core.io.atomic import claimed
from roomsight_core.training.budget import Budget
from roomsight_core.training.job import Job, parse_changes
from roomsight_core.types.table import Table


class TrainResult(EvalResult, Trust):
    """The scores are on validation."""

    model: str
    map50_by_graph: dict[str, float]
    steps: int
    fit_seconds: float
    seconds: float

    def _parts(self) -> Iterator[str | Table]:
        yield from self._trust_parts()
        yield from self._score_parts()
        yield f"Wrote {self.model} in {self.seconds:.0f} s."


@library_call
def train(
    kind: str,
    dataset: StrPath,
    out: StrPath,
    *,
    preset: str = "fast",
    minutes: float | None = None,
    steps: int | None = None,
    room: StrPath | Sequence[StrPath] | None = None,
    background: StrPath | Sequence[StrPath] | None = None,
    topic: str | None = None,
    classes: Classes | None = None,
    set: Mapping[str, Any] | Sequence[str] | None = None,
    upright: bool = False,
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0,
    device: str = "auto",
    overwrite: bool = False,
) -> TrainResult:
    """Train, export and score a `dunet`, `gp-faster` or `dgp-faster` model in the folder `out`.

    It fits for `minutes` or `steps`, whichever ends first; with neither, for the steps that the
    data needs. Call it again to resume after an interruption. `room` is footage of the rooms,
    which a taught detector labels first. `background` is the same, but known to show no object.
    `set` changes the preset, as in `{"long_side": 640}`. Under `torchrun`, every process but the
    first exits when fitting ends.
    """
    start, rooms = time.monotonic(), as_paths(room)
    job = Job(
        kind=kind,
        preset=preset,
        dataset=as_path(dataset),
        out=as_path(out),
        budget=Budget(minutes, steps),
        backgrounds=tuple(as_paths(background)),
        topic=topic,
        class_map=as_class_map(classes),
        changes=dict(set) if isinstance(set, Mapping) else parse_changes(list(set or ())),
        seed=seed,
        device=device,
        upright=upright,
        overwrite=overwrite,
    )
    # Under torchrun, only the first process writes. All this comes before torch's slow import.
    with claimed(job.out) if os.environ.get("RANK", "0") == "0" else nullcontext():
        job.check_out()
        recipe = recipe_for(job)
        from roomsight_core.training import pipeline

        trained = pipeline.train(job, recipe, partial(label_room, job, rooms) if rooms else None)
    if not trained:
        sys.exit()
    card, footage = trained
    false = (
        held_out_false_detections(Detector(job.out, device="cpu"), footage)
        if footage.held
        else None
    )
    return TrainResult(
        **card.scores,
        independent=has_independent_test(job.dataset, {*card.recipe["captures"]}),
        false_detections=false,
        model=str(job.out),
        split="val",
        graph=card.graph,
        steps=card.recipe["steps"],
        fit_seconds=card.recipe["seconds"],
        seconds=round(time.monotonic() - start, 1),
    )
