"""Each contender's detections, put through roomsight's scorer."""

from __future__ import annotations

import json
from dataclasses import dataclass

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
    """Where it was made."""

    @property
    def contender(self) -> Contender:
        return CONTENDERS[self.name]


def result_of(task: Task, timing: dict[str, float]) -> Result:
    saved = json.loads((task.folder / RESULT_FILE).read_text())
    truths = [each.truth for each in load_dataset(task.data, ("test",)).usable("test")]
    averages = score(truths, list(map(Detections.of, saved["found"]))).averages()
    accuracy = averages["map50"], averages["map50_95"]
    runtime = CONTENDERS[task.name].runtime
    if CONTENDERS[task.name].ours and "int8" in runtime:
        runtime = runtime.replace("int8", GraphCard.read(task.folder / "model").graph)
    made = task.minutes, saved["seconds"] / 60
    device = saved.get("device", "cpu") if CONTENDERS[task.name].module == "yolo" else "cpu"
    return Result(task.name, runtime, *made, *accuracy, **timing, device=device)
