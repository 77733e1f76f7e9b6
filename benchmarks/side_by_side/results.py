"""Each contender's detections, put through roomsight's scorer."""

from __future__ import annotations

import json
from dataclasses import dataclass

import numpy as np

from contenders import CONTENDERS, RESULT_FILE, Contender, Task
from roomsight_core.inference.graph_model import GraphCard
from roomsight_core.scoring.scores import score
from roomsight_core.types.detections import Detections
from roomsight_core.types.ground_truth import GroundTruth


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

    @property
    def contender(self) -> Contender:
        return CONTENDERS[self.name]


def result_of(task: Task, timing: dict[str, float]) -> Result:
    saved, classes = json.loads((task.folder / RESULT_FILE).read_text()), task.classes()
    truths = [
        GroundTruth(
            each.boxes, [classes[label] for label in each.labels], np.logical_not(each.required)
        )
        for each in task.pictures("test")
    ]
    averages = score(truths, list(map(Detections.of, saved["found"]))).averages()
    accuracy = averages["map50"], averages["map50_95"]
    runtime = CONTENDERS[task.name].runtime
    if CONTENDERS[task.name].ours:
        runtime = runtime.replace("int8", GraphCard.read(task.folder / "model").graph)
    return Result(task.name, runtime, task.minutes, saved["seconds"] / 60, *accuracy, **timing)
