"""python -m contenders train|time NAME DATA FOLDER MINUTES SIZE

`train` also detects in the test pictures, and writes `result.json`. `time` makes one round of
calls for each line that it is sent, so that contenders can take turns.
"""

from __future__ import annotations

import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path
from types import ModuleType

from contenders import ANSWER, CONTENDERS, RESULT_FILE, Task

SCORE_FLOOR = 0.01
TIMED_PICTURES, WARM_UP, ROUND_SECONDS = 60, 3, 1.0


def train(contender: ModuleType, task: Task) -> None:
    start = time.monotonic()
    contender.train(task)
    seconds = time.monotonic() - start
    model = contender.load(task, SCORE_FLOOR)
    found = [model.rows(model.call(model.read(each.path))) for each in task.pictures("test")]
    fresh = task.folder / "result.part"
    fresh.write_text(json.dumps({"seconds": seconds, "found": found}))
    fresh.replace(task.folder / RESULT_FILE)


def time_calls(contender: ModuleType, task: Task) -> None:
    model, pictures = contender.load(task, None), task.pictures("test")
    frames = [model.read(each.path) for each in pictures[:: -(-len(pictures) // TIMED_PICTURES)]]
    # Each shape of picture may need a graph compiled for it.
    for frame in {frame.shape: frame for frame in frames}.values():
        model.call(frame)
    for _ in sys.stdin:
        for frame in frames[:WARM_UP]:
            model.call(frame)
        seconds: list[float] = []
        busy = time.process_time()
        while sum(seconds) < ROUND_SECONDS:
            frames.append(frames.pop(0))
            start = time.perf_counter()
            model.call(frames[0])
            seconds.append(time.perf_counter() - start)
        timing = {"seconds": seconds, "busy": (time.process_time() - busy) / len(seconds)}
        print(f"\n{ANSWER}{json.dumps(timing)}", flush=True)


if __name__ == "__main__":
    verb, name, data, folder, minutes, size = sys.argv[1:]
    os.environ["OMP_NUM_THREADS"] = str(len(os.sched_getaffinity(0)))
    {"train": train, "time": time_calls}[verb](
        import_module(f"contenders.{CONTENDERS[name].module}"),
        Task(name, Path(data), Path(folder), float(minutes), int(size)),
    )
