"""`detect`: a model on a photo, a folder, a video or a bag."""

from __future__ import annotations

import statistics
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from roomsight.api.calls import StrPath, as_path, library_call
from roomsight.api.detector import Detector
from roomsight.api.results import Record, Result
from roomsight_core.datasets.sources import is_stream, read_frames
from roomsight_core.io.bags.reading import is_bag
from roomsight_core.io.drawing import annotate
from roomsight_core.io.images import IMAGE_SUFFIXES, write_image
from roomsight_core.io.video import DEFAULT_FPS, frame_rate, write_video
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError, argument
from roomsight_core.types.frame import Frame
from roomsight_core.types.table import Table
from roomsight_core.utils.logs import progress

VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov", ".avi")
Results = Iterator[tuple[Frame, Detections]]


class Detection(Record):
    name: str
    score: float
    box: list[float]
    """x1, y1, x2, y2, in the source's pixels."""


class DetectedFrame(Record):
    source: str
    """Its file, with `#N` for frame N of a video or bag."""
    detections: list[Detection]


class DetectResult(Result):
    frames: list[DetectedFrame]
    ms_per_frame: float

    def _parts(self) -> Iterator[str | Table]:
        for frame in self.frames:
            found = [
                f"{each.name} {each.score:.2f} at {[round(side) for side in each.box]}"
                for each in frame.detections
            ]
            yield f"{frame.source}: {'; '.join(found) or 'nothing'}"
        yield f"{self.ms_per_frame:.2f} ms a frame"


@library_call
def detect(
    model: StrPath,
    source: StrPath,
    *,
    out: StrPath | None = None,
    threshold: float | None = None,
    topic: str | None = None,
    device: str = "auto",
    overwrite: bool = False,
) -> DetectResult:
    """Find objects in a photo, a folder of photos, a video or a bag.

    `out` is a picture, a folder or a video for the annotated frames.
    """
    detector, path = Detector(model, threshold=threshold, device=device), as_path(source)
    frames: list[DetectedFrame] = []
    seconds: list[float] = []

    def results() -> Results:
        for frame in progress(read_frames(path, topic), "Detecting"):
            if not frames:
                detector(frame.rgb)  # The first call compiles the graph, and is not timed.
            start = time.perf_counter()
            found = detector(frame.rgb)
            seconds.append(time.perf_counter() - start)
            frames.append(
                DetectedFrame.model_validate(
                    {"source": frame.source, "detections": found.to_json()}
                )
            )
            yield frame, found

    if out is None:
        deque(results(), maxlen=0)
    else:
        _check_out(path, as_path(out), overwrite)
        _write(results(), path, as_path(out))
    return DetectResult(frames=frames, ms_per_frame=round(1000 * statistics.median(seconds), 3))


def _check_out(source: Path, out: Path, overwrite: bool) -> None:
    there, here = out.resolve(), source.resolve()
    if there in (here, here.parent if here.is_file() else here) or here in there.parents:
        raise InputError(f"{out}: the annotated pictures would land among the originals")
    if out.suffix.lower() in IMAGE_SUFFIXES and (source.is_dir() or is_stream(source)):
        raise InputError(f"{out}: one picture cannot hold every frame; give a folder or an .mp4")
    if not overwrite and (out.is_file() or (out.is_dir() and any(out.iterdir()))):
        raise InputError(f"{out}: already exists; add {argument('overwrite', True)}")


def _write(results: Results, source: Path, out: Path) -> None:
    if out.suffix.lower() in VIDEO_SUFFIXES:
        rate = frame_rate(source) if is_stream(source) and not is_bag(source) else DEFAULT_FPS
        write_video((annotate(frame.rgb, found) for frame, found in results), out, rate)
        return
    for index, (frame, found) in enumerate(results):
        if out.suffix.lower() in IMAGE_SUFFIXES:
            path = out
        elif is_stream(source):
            path = out / f"{index:06}.jpg"
        else:
            path = out / Path(frame.source).relative_to(
                source if source.is_dir() else source.parent
            )
        write_image(path, annotate(frame.rgb, found))
