"""`label`: a dataset from a video or a bag, and boxes drawn on one of its frames."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from drone_collector_ros.labelling.refining import refine
from drone_collector_ros.session.targets import INTERVAL, MAX_TARGETS, Sampler, new_target
from drone_collector_ros.store.collection import create, editing
from drone_collector_ros.store.filter_rates import DEFAULT_RATES, rotation
from drone_collector_ros.store.journal import CUT_SHORT, IMAGES, Journal, pending_captures
from drone_collector_ros.tracking.patch import Pyramid
from roomsight_core.datasets.sources import is_stream, read_frames
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.utils.logs import progress, say, warn

if TYPE_CHECKING:
    from roomsight_core.pretrained.sam import Sam

Drawn = list[tuple[np.ndarray, str]]
Result = dict[str, Any]


@dataclass(frozen=True)
class Recording:
    """A video or a bag, and which of its frames to take."""

    path: Path
    topic: str | None = None
    first: int = 0
    last: int | None = None
    every: int | None = None
    interval: float = INTERVAL
    rates: dict[str, float] = field(default_factory=DEFAULT_RATES.copy)

    def frames(self) -> tuple[str, Frame, Iterator[Frame]]:
        """What identifies the recording, frame `first`, and the frames after it."""
        if self.path.exists() and not is_stream(self.path):
            raise InputError(f"{self.path}: not a video or a bag")
        frames = read_frames(self.path, self.topic, depth=True)
        opening = next(frames)
        end = None if self.last is None else self.last + 1
        frames = islice(chain([opening], frames), self.first, end)
        if (drawn := next(frames, None)) is None:
            raise InputError(f"{self.path}: it has no frame from --first to --last")
        # The size tells apart two recordings that open with the same picture, such as a black one.
        size = sum(
            path.stat().st_size for path in [self.path, *self.path.glob("*")] if path.is_file()
        )
        return _digest(opening.rgb.tobytes() + str(size).encode(), 10), drawn, frames


def _digest(content: bytes, length: int) -> str:
    return hashlib.sha256(content).hexdigest()[:length]


def parse_boxes(boxes: list[str], names: list[str]) -> Drawn:
    if len(names) not in (1, len(boxes)):
        raise InputError("give one --name for all the boxes, or one for each --box")
    if len(boxes) > MAX_TARGETS:
        raise InputError(f"over the limit of {MAX_TARGETS} boxes")
    drawn = []
    for text, name in zip(boxes, names * len(boxes), strict=False):
        try:
            x, y, width, height = map(float, re.split(r"[,;\s]+", text.strip("[]() \t\r\n")))
        except ValueError as error:
            raise InputError(f"--box {text}: write it as X,Y,W,H in pixels") from error
        drawn.append((np.array([x, y, x + width, y + height]), name))
    return drawn


def label(recording: Recording, drawn: Drawn, out: Path, sam: Callable[[], Sam] | None) -> Result:
    """With no `sam`, or one that cannot be loaded, the frames wait for `refine`."""
    name, frames = _capture(recording, drawn, out)
    result = {"dataset": str(out), "capture": name, "refined": False, "dropped": {}}
    waiting = name in pending_captures(out)
    try:
        if sam and waiting:
            sam()
    except (InputError, ModuleNotFoundError) as error:
        warn([f"no segmentation model: {error}"])
        sam = None
    if sam and waiting:
        result["dropped"] = refine(out, sam, name)["dropped"]
    if sam or not waiting:
        result["refined"], frames = True, _published(out, name, frames)
    kept = sum(any(frame["boxes"]) for frame in frames)
    return result | {"sampled": len(frames), "kept": kept, "frames": frames}


def _row(index: int, boxes: list[Any], split: str | None = None) -> Result:
    return {"index": index, "box": boxes[0], "boxes": boxes, "split": split}


def _capture(recording: Recording, drawn: Drawn, out: Path) -> tuple[str, list[Result]]:
    """Every sampled frame is saved, since refining may find an object that the tracker lost.

    The same command gives the same name, so that repeating it resumes and never doubles a capture.
    """
    identity, first, rest = recording.frames()
    targets = [new_target(Pyramid(first.rgb), box, name) for box, name in drawn]
    pace, filters = Sampler(recording.interval, recording.every), rotation(recording.rates)
    choice = recording.topic, recording.first, recording.last, recording.every, recording.interval
    objects = [(box.tolist(), name) for box, name in drawn]
    name = f"{identity}-{_digest(ascii((choice, objects)).encode(), 6)}"
    create(out)
    with editing(out) as collection:
        images = (image for _, image, _ in collection.samples() if CUT_SHORT not in image)
        done = any(f"/{name}/" in image["file_name"] for image in images)
    if done:
        say(f"{out} already has this capture.")
    rows = []
    with closing(Journal(out, name)) as journal, nullcontext() if done else journal.recording():
        for index, frame in enumerate(progress(chain([first], rest), "Tracking"), recording.first):
            if frame.rgb.shape != first.rgb.shape:
                warn([f"{frame.source}: the picture changes size, so the capture ends here"])
                break
            pyramid = Pyramid(frame.rgb)
            for target in targets if frame is not first and not done else ():
                target.tracker.update(pyramid)
            if pace.take(index, frame.seconds):
                seen = [each.sighted(n, frame is first) for n, each in enumerate(targets)]
                if not done:
                    journal.add(frame, index, next(filters), seen)
                rows.append(_row(index, [s.box if s.sure else None for s in seen]))
    return name, rows


def _published(out: Path, name: str, frames: list[Result]) -> list[Result]:
    rows = {frame["index"]: _row(frame["index"], [None] * len(frame["boxes"])) for frame in frames}
    with editing(out) as collection:
        for split, image, objects in collection.samples():
            if image["file_name"].startswith(f"{IMAGES}/{name}/"):
                row = rows[image["frame"]]
                row["split"] = row["split"] or split
                for each in objects if "filter" not in image else ():
                    x, y, width, height = each["bbox"]
                    row["boxes"][each.get("target", 0)] = [x, y, x + width, y + height]
                row["box"] = row["boxes"][0]
    return list(rows.values())
