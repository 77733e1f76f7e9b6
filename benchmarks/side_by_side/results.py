"""Each contender's detections, put through roomsight's scorer."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from contenders import CONTENDERS, RESULT_FILE, Contender, Task
from roomsight_core.datasets.load import load_dataset
from roomsight_core.inference.graph_model import GraphCard
from roomsight_core.scoring.scores import score
from roomsight_core.types.detections import Detections


@dataclass(frozen=True)
class Result:
    name: str
    runtime: str
    minutes: float
    whole_minutes: float
    """With reading, export and quantising."""
    map50: float
    map50_95: float
    ms: float
    cpu_ms: float
    device: str = "cpu"
    """Where it was trained or, if it is slow, scored."""
    sample: Sample | None = None

    @property
    def contender(self) -> Contender:
        return CONTENDERS[self.name]


class Sample(NamedTuple):
    """The test pictures that a slow contender got through."""

    count: int
    total: int
    our_map50: float
    """On the same ones."""


def results_of(tasks: list[Task], timings: list[dict[str, float]]) -> list[Result]:
    """The first task is ours."""
    truths = [each.truth for each in load_dataset(tasks[0].data, ("test",)).usable("test")]
    saved = [json.loads((task.folder / RESULT_FILE).read_text()) for task in tasks]

    def accuracy(found: list[Any], pictures: list[int]) -> tuple[float, float]:
        pairs = [truths[at] for at in pictures], [Detections.of(found[at]) for at in pictures]
        averages = score(*pairs).averages()
        return averages["map50"] or 0, averages["map50_95"] or 0

    results = []
    for task, own, timing in zip(tasks, saved, timings, strict=True):
        contender, sample = CONTENDERS[task.name], None
        done = [at for at, rows in enumerate(own["found"]) if rows is not None]
        if len(done) < len(truths):
            sample = Sample(len(done), len(truths), accuracy(saved[0]["found"], done)[0])
        runtime = contender.runtime
        if contender.ours and "int8" in runtime:
            runtime = runtime.replace("int8", GraphCard.read(task.folder / "model").graph)
        figures = task.minutes, own["seconds"] / 60, *accuracy(own["found"], done)
        device = own["device"] if contender.slow or contender.module == "yolo" else "cpu"
        results.append(Result(task.name, runtime, *figures, **timing, device=device, sample=sample))
    return results
