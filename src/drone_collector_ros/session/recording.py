"""`label`: a dataset from a video, a bag or photos, and boxes drawn on one of its frames."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2

from drone_collector_ros.labelling.merging import Track, track_id
from drone_collector_ros.labelling.refinding import Learner
from drone_collector_ros.labelling.refining import CaptureRefiner, dropped_counts
from drone_collector_ros.session.capture import CaptureSession
from drone_collector_ros.session.frame_buffer import FrozenFrame
from drone_collector_ros.session.samplers import INTERVAL, Sampler
from drone_collector_ros.store.coco_file import Entry, Instance
from drone_collector_ros.store.collection import Collection, create, editing
from drone_collector_ros.store.filter_rates import DEFAULT_RATES
from drone_collector_ros.store.journal import (
    CUT_SHORT,
    Journal,
    PendingSample,
    TrackAnnotation,
    pending_captures,
)
from roomsight_core.datasets.sources import is_stream, read_frames
from roomsight_core.io.images import resized
from roomsight_core.pretrained.sam import Sam
from roomsight_core.types.errors import InputError, argument
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import Annotation
from roomsight_core.utils.logs import logger, progress

MIN_CONTINUITY = 0.7  # the correlation of two thumbnails
Result = dict[str, Any]
Opened = tuple[str, Frame, Iterator[Frame]]


@dataclass(frozen=True)
class Recording:
    """A video, a bag or a folder of photos, and which of its frames to take."""

    path: Path
    topic: str | None = None
    first: int = 0
    last: int | None = None
    every: int | None = None
    interval: float = INTERVAL
    rates: dict[str, float] = field(default_factory=DEFAULT_RATES.copy)

    def frames(self) -> Iterator[Frame]:
        frames = read_frames(self.path, self.topic, depth=True)
        if is_stream(self.path):
            return frames
        step = max(self.interval, INTERVAL)  # Photos have no times, and each is a sample.
        return (replace(each, seconds=index * step) for index, each in enumerate(frames))

    def open(self) -> Opened:
        """What identifies the recording, frame `first`, and the frames after it."""
        frames = self.frames()
        opening = next(frames)
        end = None if self.last is None else self.last + 1
        frames = islice(chain([opening], frames), self.first, end)
        if (drawn := next(frames, None)) is None:
            raise InputError(
                f"{self.path}: it has no frame from {argument('first')} to {argument('last')}"
            )
        # The size tells apart two recordings that open with the same picture, such as a black one.
        size = sum(
            path.stat().st_size for path in [self.path, *self.path.glob("*")] if path.is_file()
        )
        return _digest(opening.rgb.tobytes() + str(size).encode(), 10), drawn, frames


def _digest(content: bytes, length: int) -> str:
    return hashlib.sha256(content).hexdigest()[:length]


def label(
    recording: Recording,
    drawn: list[Annotation],
    out: Path,
    sam: Callable[[], Sam] | None,
    learn: Learner | None = None,
) -> Result:
    """With no `sam`, or one that cannot be loaded, the frames wait for `refine`."""
    opened = recording.open()
    name = _capture_name(recording, opened[0], drawn)

    @cache
    def refiner() -> CaptureRefiner | None:
        try:
            return CaptureRefiner(out, name, sam, learn) if sam and sam() else None
        except (InputError, ModuleNotFoundError) as error:
            logger.warning(f"no segmentation model: {error}")
            return None

    frames = _capture(recording, opened, drawn, out, name, refiner)
    result = {"dataset": str(out), "capture": name, "refined": False, "dropped": {}}
    waiting = name in pending_captures(out)
    if waiting and (ready := refiner()):
        result["dropped"], waiting = dropped_counts(ready.finish()), False
    if not waiting:
        result["refined"], frames = True, _published(out, name, frames)
    kept = sum(any(frame["boxes"]) for frame in frames)
    return result | {"sampled": len(frames), "kept": kept, "frames": frames}


def _row(index: int, boxes: list[Any], split: str | None = None) -> Result:
    return {"index": index, "box": boxes[0], "boxes": boxes, "split": split}


class _JournalWriter:
    """Writes at once, since a recording can wait. With no journal it only lists the samples."""

    def __init__(self, first: int) -> None:
        self._first = first
        self.journal: Journal | None = None
        self.take: Callable[[PendingSample], None] | None = None
        """It is given each sample that is in the journal."""
        self.rows: list[Result] = []

    def write(
        self, frozen: FrozenFrame, filter: str, objects: list[TrackAnnotation]
    ) -> Future[None]:
        index = self._first + frozen.index
        if self.journal:
            sample = self.journal.add(frozen.frame, index, filter, objects)
            if self.take:
                self.take(sample)
        self.rows.append(_row(index, [each.box if each.sure else None for each in objects]))
        written: Future[None] = Future()
        written.set_result(None)
        return written

    def end_capture(self) -> None:
        pass

    def close(self) -> None:
        pass


def _capture_name(recording: Recording, identity: str, drawn: list[Annotation]) -> str:
    """The same command gives the same name, so that repeating it resumes the capture."""
    choice = recording.topic, recording.first, recording.last, recording.every, recording.interval
    objects = [(box.tolist(), name) for box, name, _ in drawn]
    return f"{identity}-{_digest(ascii((choice, objects)).encode(), 6)}"


def _capture(
    recording: Recording,
    opened: Opened,
    drawn: list[Annotation],
    out: Path,
    name: str,
    refiner: Callable[[], CaptureRefiner | None],
) -> list[Result]:
    _, first, rest = opened
    writer = _JournalWriter(recording.first)
    session = CaptureSession(
        out, Sampler(recording.interval, recording.every), recording.rates, writer
    )
    session.see(first)
    for box, object_name, _ in drawn:
        session.draw(session.freeze(), box, object_name, add=True)
    create(out)
    with editing(out) as collection:
        labels = _labels_from(collection, name, len(drawn))
    done = bool(labels) and all(
        (out / entry.file).exists() and CUT_SHORT not in {*entry.image, *instance.fields}
        for entry, instance, _ in labels
    )
    ready = None if done else refiner()
    with closing(Journal(out, name)) as journal, ExitStack() as stack:
        if done:
            logger.info(f"{out} already has this capture.")
        else:
            writer.journal = journal
            writer.take = stack.enter_context(ready.following(journal)) if ready else None
            stack.enter_context(journal.recording())
        session.start()
        are_photos, before, unrelated = not is_stream(recording.path), first, False
        for index, frame in enumerate(progress(rest, "Tracking"), 1):
            unrelated, before = unrelated or (are_photos and not _continues(before, frame)), frame
            if unrelated:
                session.see_photo(frame, index)
                continue
            if frame.size != first.size:
                logger.warning(
                    f"{frame.source}: the picture changes size, so the capture ends here"
                )
                break
            session.see(frame)
        # Photos have no order, so those before the drawn one count too, unless a range was chosen.
        if are_photos and recording.last is None and (unrelated or before is first):
            for index, frame in enumerate(islice(recording.frames(), recording.first)):
                session.see_photo(frame, index - recording.first)
    return sorted(writer.rows, key=lambda row: row["index"])


def _continues(before: Frame, after: Frame) -> bool:
    """Whether two photos look like neighbouring frames of a video."""
    first, second = (resized(each.rgb, 32, 24) for each in (before, after))
    likeness = cv2.matchTemplate(first, second, cv2.TM_CCOEFF_NORMED).item()
    return before.size == after.size and likeness > MIN_CONTINUITY


def _labels_from(
    collection: Collection, name: str, count: int
) -> list[tuple[Entry, Instance, int]]:
    """Each label that a capture of `count` boxes gave, with the number of its box."""
    targets = {track_id(name, number): number for number in range(count)}
    return [
        (entry, each, targets[id])
        for entry in collection.entries
        for each in entry.objects
        if (id := Track.of(entry, each).id) in targets
    ]


def _published(out: Path, name: str, frames: list[Result]) -> list[Result]:
    rows = {frame["index"]: _row(frame["index"], [None] * len(frame["boxes"])) for frame in frames}
    with editing(out) as collection:
        labels = _labels_from(collection, name, len(frames[0]["boxes"]))
    for entry, instance, target in labels:
        if row := rows.get(entry.image["frame"]):
            row["split"] = row["split"] or entry.split
            if "filter" not in entry.image:
                row["boxes"][target] = instance.box.tolist()
            row["box"] = row["boxes"][0]
    return list(rows.values())
