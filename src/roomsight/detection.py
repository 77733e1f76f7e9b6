"""`detect`: a model on a photo, a folder, a video or a bag."""

from __future__ import annotations

import statistics
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from roomsight_core.datasets.sources import is_stream, read_frames
from roomsight_core.inference.detector import Detector
from roomsight_core.io.atomic import staged
from roomsight_core.io.bags.reading import is_bag
from roomsight_core.io.drawing import annotate
from roomsight_core.io.images import IMAGE_SUFFIXES
from roomsight_core.io.video import DEFAULT_FPS, frame_rate, write_video
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.utils.logs import progress

VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov", ".avi")
Results = Iterator[tuple[Frame, Detections]]


def detect_in(
    detector: Detector, source: Path, out: Path | None, topic: str | None, overwrite: bool
) -> dict[str, Any]:
    frames: list[dict[str, Any]] = []
    seconds: list[float] = []

    def results() -> Results:
        for frame in progress(read_frames(source, topic), "Detecting"):
            if not frames:
                detector(frame.rgb)  # The first call compiles the graph, and is not timed.
            start = time.perf_counter()
            found = detector(frame.rgb)
            seconds.append(time.perf_counter() - start)
            frames.append({"source": frame.source, "detections": found.to_json()})
            yield frame, found

    if out is None:
        deque(results(), maxlen=0)
    else:
        _check_out(source, out, overwrite)
        _write(results(), source, out)
    return {"frames": frames, "ms_per_frame": round(1000 * statistics.median(seconds), 3)}


def _check_out(source: Path, out: Path, overwrite: bool) -> None:
    there, here = out.resolve(), source.resolve()
    if there in (here, here.parent if here.is_file() else here) or here in there.parents:
        raise InputError(f"{out}: the annotated pictures would land among the originals")
    if out.suffix.lower() in IMAGE_SUFFIXES and (source.is_dir() or is_stream(source)):
        raise InputError(f"{out}: one picture cannot hold every frame; give a folder or an .mp4")
    if not overwrite and (out.is_file() or (out.is_dir() and any(out.iterdir()))):
        raise InputError(f"{out}: already exists; add --overwrite to write over it")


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
        with staged(path) as fresh:
            Image.fromarray(annotate(frame.rgb, found)).save(fresh, quality=90, compress_level=1)
