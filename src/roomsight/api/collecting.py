"""`label`, `collect` and `refine`: from one box to a dataset."""

from __future__ import annotations

import numbers
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from drone_collector_ros.labelling import refining
from drone_collector_ros.labelling.refinding import Learner
from drone_collector_ros.session import recording as recordings
from drone_collector_ros.session.samplers import INTERVAL
from drone_collector_ros.store.filter_rates import parse_rates
from instance_detector_ros.teaching.backbone import backbone_file
from roomsight.api.calls import StrPath, as_path, library_call
from roomsight.api.results import Record, Result
from roomsight_core.pretrained.sam_loading import sam_files, sam_graphs
from roomsight_core.ros.isolation import require_local_middleware
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError, argument, on_command_line
from roomsight_core.types.ground_truth import Annotation
from roomsight_core.types.table import Table
from roomsight_core.utils.child import call_in_child
from roomsight_core.utils.logs import logger

Box = str | Sequence[float] | np.ndarray
"""x, y, width and height in pixels, or those as text."""
Filters = str | Mapping[str, float]
"""The filters' rates: as the command's text, or as changes to the defaults."""


class Kept(Result):
    sampled: int
    kept: int
    dropped: dict[str, int]
    """How many boxes got no label, for each reason."""

    def _parts(self) -> Iterator[str | Table]:
        dropped = "".join(f", {count} {reason}" for reason, count in self.dropped.items())
        yield f"Kept {self.kept} of {self.sampled} frames{dropped}."


class RefineResult(Kept):
    seconds: float


class LabelledFrame(Record):
    index: int
    box: list[float] | None
    """The first of `boxes`."""
    boxes: list[list[float] | None]
    """For each drawn box, x1, y1, x2, y2, or None if it has no label in this frame."""
    split: str | None


class LabelResult(Kept):
    dataset: str
    capture: str
    refined: bool
    frames: list[LabelledFrame]

    def _parts(self) -> Iterator[str | Table]:
        yield from super()._parts()
        if not self.refined:
            yield _refine_next(self.dataset)


class CollectResult(Result):
    dataset: str
    saved: int

    def _parts(self) -> Iterator[str | Table]:
        yield f"Saved {self.saved} samples."
        if self.saved:
            yield _refine_next(self.dataset)


def _refine_next(dataset: str) -> str:
    call = (
        f"roomsight refine {shlex.quote(dataset)}"
        if on_command_line.get()
        else f"roomsight.refine({dataset!r})"
    )
    return f"They have no labels until you run: {call}"


def _rates_text(filters: Filters | None) -> str:
    if isinstance(filters, Mapping):
        return ",".join(f"{name}={rate}" for name, rate in filters.items())
    return filters or ""


def _learner(device: str) -> Learner:
    """It loads nothing until an object is first lost. Offline with no backbone, it stays lost."""

    @cache
    def teacher() -> Learner:
        from instance_detector_ros.teaching.quick import QuickTeacher

        try:
            return QuickTeacher(device)
        except InputError as error:
            logger.warning(f"lost objects are not looked for: {error}")
            return lambda _: lambda _: Detections()

    return lambda examples: teacher()(examples)


def _drawn(box: Box | Sequence[Box], name: str | Sequence[str] | None) -> list[Annotation]:
    boxes: Any = [box] if isinstance(box, str) or isinstance(box[0], numbers.Real) else box
    names = [name] if isinstance(name, str) else list(name or ())
    if len(names) not in (1, len(boxes)):
        raise InputError(
            f"give one {argument('name')} for all the boxes, or one for each {argument('box')}"
        )
    drawn = []
    for written, each in zip(boxes, names * len(boxes), strict=False):
        sides = (
            re.split(r"[,;\s]+", written.strip("[]() \t\r\n"))
            if isinstance(written, str)
            else written
        )
        try:
            x, y, width, height = map(float, sides)
        except ValueError as error:
            raise InputError(
                f"{argument('box', written)}: write it as X,Y,W,H in pixels"
            ) from error
        drawn.append(Annotation(np.array([x, y, x + width, y + height]), each))
    return drawn


@library_call
def label(
    source: StrPath,
    out: StrPath,
    *,
    box: Box | Sequence[Box] | None = None,
    name: str | Sequence[str] | None = None,
    every: PositiveInt | None = None,
    interval: float = INTERVAL,
    first: NonNegativeInt = 0,
    last: NonNegativeInt | None = None,
    filters: Filters | None = None,
    topic: str | None = None,
    browser: bool = True,
    refine: bool = True,
    sam: StrPath | None = None,
    device: str = "auto",
) -> LabelResult:
    """Add a video, a bag or photos to the dataset `out`, from a box on frame `first`.

    `box` is x, y, width, height, or a list of such boxes; without it, you draw in the browser.
    `name` is one name for all boxes, or one for each. Call it again to resume after an
    interruption.
    """
    root = as_path(out)
    recording = recordings.Recording(
        as_path(source), topic, first, last, every, interval, parse_rates(_rates_text(filters))
    )
    segmenter = refining.segmenter(as_path(sam) if sam else None, device) if refine else None
    if box is not None and len(box):
        drawn = _drawn(box, name)
        return LabelResult(**recordings.label(recording, drawn, root, segmenter, _learner(device)))

    from roomsight.api.serving import label_in_browser
    from roomsight.app.state import Chosen

    recording.open()
    suggested = name if isinstance(name, str) else next(iter(name or ()), "")
    chosen = Chosen(
        path=str(recording.path.resolve()), name=recording.path.name, topic=topic, index=first
    )
    options = {
        "every": every,
        "interval": interval,
        "last": last,
        "filters": filters,
        "refine": refine,
        "sam": sam,
    }
    return label_in_browser(root, chosen, suggested, options, browser, device)


@library_call
def refine(dataset: StrPath, *, sam: StrPath | None = None, device: str = "auto") -> RefineResult:
    """Give the frames that wait in a collected dataset their masks, splits and filters."""
    segmenter = refining.segmenter(as_path(sam) if sam else None, device)
    return RefineResult(**refining.refine(as_path(dataset), segmenter, learn=_learner(device)))


@library_call
def collect(
    out: StrPath,
    *,
    sim: bool = False,
    topic: str | None = None,
    depth: str | None = None,
    interval: float = INTERVAL,
    filters: Filters | None = None,
    faults: str = "",
    port: Annotated[int, Field(ge=0, le=65535)] = 0,
    browser: bool = True,
    network: bool = False,
) -> CollectResult:
    """Capture samples in the console, with a Tello, the simulator or a camera's `topic`.

    It runs until Ctrl-C, or a notebook's interrupt, and then lands the drone.
    """
    if (sim and topic) or (faults and not sim) or (depth and not topic):
        raise InputError(
            "choose {} (with any {}) or {} (with any {})".format(
                *map(argument, ["sim", "faults", "topic", "depth"])
            )
        )
    if not (network or topic):
        require_local_middleware(os.environ.get("RMW_IMPLEMENTATION"))
    from drone_collector_ros import node

    settings = {
        "dataset": str(as_path(out)),
        "source": "sim" if sim else "topic" if topic else "tello",
        "interval": interval,
        "filters": _rates_text(filters),
        "faults": faults,
        "console_port": port,
        "browser": browser,
    }
    topics = {"image": topic, "depth": depth}
    remaps = [word for name, to in topics.items() if to for word in ("-r", f"{name}:={to}")]
    saved = call_in_child(node.collect, settings, ["--ros-args", *remaps], network or bool(topic))
    return CollectResult(dataset=str(as_path(out)), saved=saved)


@library_call
def download() -> Path:
    """Fetch SAM and DINOv2, so that labelling and teaching work offline. Returns SAM's folder."""
    backbone_file()
    config, weights = sam_files()
    sam_graphs(config, weights)
    return config.parent
