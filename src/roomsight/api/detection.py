"""`detect`: a model on a photo, a folder, a video or a bag."""

from __future__ import annotations

import statistics
import time
from collections import deque
from collections.abc import Iterator

from roomsight.api.calls import StrPath, as_path, library_call
from roomsight.api.detector import Detector
from roomsight.api.results import Record, Result
from roomsight.report.annotated import write_annotated
from roomsight_core.datasets.sources import read_frames
from roomsight_core.types.detections import Detections
from roomsight_core.types.frame import Frame
from roomsight_core.types.table import Table
from roomsight_core.utils.logs import progress


class Detection(Record):
    name: str
    score: float
    box: list[float]
    """x1, y1, x2, y2, in the source's pixels."""
    box_3d: list[float] | None = None
    """With depth: x, y, z in the optical frame, and three extents, in metres."""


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

    def results() -> Iterator[tuple[Frame, Detections]]:
        for frame in progress(read_frames(path, topic, depth=True), "Detecting"):
            if not frames:
                detector(frame.rgb)  # The first call compiles the graph, and is not timed.
            start = time.perf_counter()
            found = detector(frame.rgb, frame.depth, frame.camera)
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
        write_annotated(results(), path, as_path(out), overwrite)
    return DetectResult(frames=frames, ms_per_frame=round(1000 * statistics.median(seconds), 3))
