"""python -m contenders train|time NAME DATA FOLDER MINUTES SIZE

`train` also detects in the test pictures, and writes `result.json`. `time` warms up for the first
line that it is sent, and makes a round of calls for each other, so that contenders can take turns.
"""

from __future__ import annotations

import json
import math
import os
import sys
import time
import timeit
from functools import partial
from importlib import import_module
from itertools import cycle
from pathlib import Path
from types import ModuleType

import numpy as np

from contenders import ANSWER, CONTENDERS, RESULT_FILE, Row, Task, peers_device

SCORE_FLOOR = 0.01
TIMED_PICTURES, ROUND_SECONDS = 60, 1.0
WARM_UP_CALLS, WARM_UP_SECONDS = 120, 5.0  # whichever is less
MAX_SECONDS = 20.0  # of timed calls: after that, a slow contender sits the rounds out


def train(contender: ModuleType, task: Task) -> None:
    start = time.monotonic()
    contender.train(task)
    seconds = time.monotonic() - start
    model = contender.load(task, SCORE_FLOOR)
    pictures = task.pictures("test")
    found: list[list[Row] | None] = [None] * len(pictures)
    slow, start = CONTENDERS[task.name].slow, time.monotonic()
    for index in np.random.default_rng(0).permutation(len(pictures)):
        found[index] = model.rows(model.call(model.read(pictures[index].path)))
        if slow and time.monotonic() - start > 60 * task.minutes:
            break
    fresh = task.folder / "result.part"
    fresh.write_text(json.dumps({"seconds": seconds, "found": found, "device": peers_device()}))
    fresh.replace(task.folder / RESULT_FILE)


def time_calls(contender: ModuleType, task: Task) -> None:
    model, pictures = contender.load(task, None), task.pictures("test")
    frames = [model.read(each.path) for each in pictures[:: -(-len(pictures) // TIMED_PICTURES)]]
    turns = cycle(frames)

    def calls(count: float, limit: float) -> list[float]:
        seconds: list[float] = []
        while len(seconds) < count and sum(seconds) < limit:
            seconds.append(timeit.timeit(partial(model.call, next(turns)), number=1))
        return seconds

    spent = 0.0
    for number, _ in enumerate(sys.stdin):
        busy = time.process_time()
        if number:
            seconds = calls(math.inf if spent < MAX_SECONDS else 0, ROUND_SECONDS)
            spent += sum(seconds)
        else:
            seconds = calls(WARM_UP_CALLS, WARM_UP_SECONDS)
        timing = {"seconds": seconds, "busy": time.process_time() - busy}
        print(f"\n{ANSWER}{json.dumps(timing)}", flush=True)


if __name__ == "__main__":
    verb, name, data, folder, minutes, size = sys.argv[1:]
    os.environ["OMP_NUM_THREADS"] = str(len(os.sched_getaffinity(0)))
    {"train": train, "time": time_calls}[verb](
        import_module(f"contenders.{CONTENDERS[name].module}"),
        Task(name, Path(data), Path(folder), float(minutes), int(size)),
    )
