"""`replay`: a bag through each model's ROS 2 node."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from pydantic import Field, PositiveInt

from roomsight.api.calls import StrPath, as_path, as_paths, library_call
from roomsight.api.evaluation import Metrics, metrics_table
from roomsight.api.results import Record, Result
from roomsight.report.page import REPORT, write_report
from roomsight.report.runs import run_models
from roomsight_core.io.bags.reading import Bag
from roomsight_core.types.errors import argument
from roomsight_core.types.table import Table


class Latency(Record):
    """Milliseconds from publishing a frame to receiving its detections."""

    p50: float | None
    p99: float | None


class ClassMetrics(Metrics):
    processed: int
    """Its objects in the frames that were answered."""


class ReplayResult(Metrics, Result):
    """The scores are None unless the bag has true boxes, or a class was expected."""

    model: str
    threshold: float
    runtime: str
    sent: int
    received: int
    processed: int
    processed_3d: int
    carried: int
    """Frames answered by moving an earlier pass's boxes, while the network was busy."""
    fps: float | None
    latency_ms: Latency
    memory_mb: float
    cpu_cores: float
    classes: dict[str, ClassMetrics] = Field(default_factory=dict)

    def _parts(self) -> Iterator[str | Table]:
        p50, p99 = ("-" if value is None else f"{value:.1f}" for _, value in self.latency_ms)
        yield (
            f"{self.model}: {self.sent} sent, {self.received} received, "
            f"{self.processed} processed, {self.processed_3d} in 3D; "
            f"latency {p50} ms median, {p99} ms p99; "
            f"node {self.memory_mb:.0f} MB"
        )
        if self.carried:
            yield (
                f"{self.carried} frames came while the network was busy, and got carried boxes. "
                f"That needs video: for unrelated photos, lower {argument('fps')}."
            )
        if self.classes:
            yield metrics_table(self.classes, self)


@library_call
def replay(
    model: StrPath | Sequence[StrPath],
    bag: StrPath,
    *,
    fps: float | None = None,
    loop: PositiveInt = 1,
    expect: str | None = None,
    report: StrPath | None = None,
    topic: str | None = None,
) -> ReplayResult | list[ReplayResult]:
    """Play a bag into a model's node, and score what comes back. A list of models gives a list.

    `expect` is the one class that every frame shows. `report` is an .html file to write.
    """
    if report:
        REPORT.check(as_path(report))
    recording = Bag(as_path(bag), topic)
    runs = run_models(as_paths(model), recording, fps, loop, expect)
    if report:
        write_report(runs, recording, expect, as_path(report))
    results = [ReplayResult(**run.figures) for run in runs]
    return results[0] if isinstance(model, str | os.PathLike) else results
