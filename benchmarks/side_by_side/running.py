"""Contenders' processes: trained side by side on cores of their own, then timed in turn."""

from __future__ import annotations

import json
import os
import queue
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from contenders import ANSWER, CONTENDERS, DEVICE_VARIABLE, RESULT_FILE, Task
from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import logger

ROUNDS = 7
# roomsight's training has glibc keep freed memory, so the peers get the same.
MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**30), "MALLOC_MMAP_THRESHOLD_": str(2**30)}


@dataclass(frozen=True)
class Runner:
    peers_python: Path

    def _start(
        self, verb: str, task: Task, cores: list[int], log: IO[str], **options: Any
    ) -> subprocess.Popen[str]:
        ours = CONTENDERS[task.name].ours
        command = ["taskset", "-c", ",".join(map(str, cores))]
        command += [sys.executable if ours else self.peers_python.absolute(), "-m", "contenders"]
        command += [verb, task.name, task.data, task.folder, task.minutes, task.size]
        return subprocess.Popen(
            list(map(str, command)),
            cwd=Path(__file__).parents[1],
            env=os.environ | ({DEVICE_VARIABLE: "cpu"} if ours else MEMORY),
            stderr=log,
            text=True,
            **options,
        )

    def train(self, task: Task, cores: list[int]) -> None:
        if (task.folder / RESULT_FILE).exists():
            return
        logger.info(f"Training on {task.folder.parent.name}: {task.folder.name}")
        shutil.rmtree(task.folder, ignore_errors=True)
        task.folder.mkdir()
        with (task.folder / "train.log").open("w") as log:
            if self._start("train", task, cores, log, stdout=log).wait():
                raise InputError(f"{task.name} failed; see {log.name}")

    def train_all(self, tasks: list[Task], cores: int) -> None:
        """As many at once as there are sets of `cores` cores."""
        allowed = sorted(os.sched_getaffinity(0))
        lanes: queue.Queue[list[int]] = queue.Queue()
        for start in range(0, len(allowed) - cores + 1, cores):
            lanes.put(allowed[start : start + cores])

        def in_a_lane(task: Task) -> None:
            lane = lanes.get()
            try:
                self.train(task, lane)
            finally:
                lanes.put(lane)

        with ThreadPoolExecutor(lanes.qsize()) as pool:
            list(pool.map(in_a_lane, sorted(tasks, key=lambda task: -task.minutes)))

    def time_calls(self, tasks: list[Task]) -> list[dict[str, float]]:
        """Each has every core in its turn. Rounds alternate, so that drift falls on all alike."""
        cores = sorted(os.sched_getaffinity(0))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with ExitStack() as stack:
            processes = []
            for task in tasks:
                log = stack.enter_context((task.folder / "time.log").open("w"))
                processes.append(
                    stack.enter_context(self._start("time", task, cores, log, **pipes))
                )
            # The first round is the warm-up, and is dropped.
            rounds = [list(map(_round, processes, tasks)) for _ in range(1 + ROUNDS)][1:]
        return [
            {
                "ms": 1000 * float(np.median(np.concatenate([one["seconds"] for one in own]))),
                "cpu_ms": 1000
                * float(
                    np.median([one["busy"] / len(one["seconds"]) for one in own if one["seconds"]])
                ),
            }
            for own in zip(*rounds, strict=True)
        ]


def _round(process: subprocess.Popen[str], task: Task) -> dict[str, Any]:
    assert process.stdin and process.stdout
    print(file=process.stdin, flush=True)
    for line in process.stdout:
        if line.startswith(ANSWER):
            return json.loads(line.removeprefix(ANSWER))
    raise InputError(f"{task.name} failed; see {task.folder / 'time.log'}")
