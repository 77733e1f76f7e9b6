"""Choosing a model's graph and threads by timing them on the calls that it is given.

Nothing is timed at the start. Once calls keep coming, a rival is compiled in the background and
run beside the runtime in use for a few calls, and it takes over if it is clearly quicker.
"""

from __future__ import annotations

import hashlib
import os
import statistics
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import repeat
from pathlib import Path

import numpy as np

from roomsight_core.inference.input_size import Inputs
from roomsight_core.inference.runtimes import OpenVino, processor
from roomsight_core.io.atomic import write_atomic
from roomsight_core.io.cache import cache_folder
from roomsight_core.types.errors import InputError

SETTLING_CALLS = 60  # before the first trial: a short job would not earn it back
SMALL_GRAPH = 8 * 2**20  # bytes: a smaller one starts on one thread, and a larger on every core
MIN_ROUNDS, MAX_ROUNDS, TRIAL_SECONDS = 3, 20, 0.3  # of a trial
MIN_BUSY_SHARE = 0.2  # of the time: with less, further threads would mostly spin
MIN_SPEEDUP = 1.2  # for which a rival takes over

Outputs = tuple[np.ndarray, ...]
Turn = Callable[[Inputs], Outputs]


class Tuned:
    """`files` are the graphs that are accurate enough, by name, with the likely quickest first.
    `threads` is 0 if they are to be chosen."""

    name = OpenVino.name

    def __init__(self, files: dict[str, Path], threads: int) -> None:
        self.choice = _Choice(files, threads)
        # Held here and not by the choice, which it refers to: a cycle would keep the graph loaded.
        self._turns = self.choice.trials()

    def __call__(self, inputs: Inputs) -> Outputs:
        self.choice.inputs = inputs
        return (next(self._turns, None) or self.choice.runtime)(inputs)


class _Choice:
    inputs: Inputs
    """Of the latest call."""

    def __init__(self, files: dict[str, Path], threads: int) -> None:
        self._files, self._cores = files, threads or len(os.sched_getaffinity(0))
        size = next(iter(files.values())).stat().st_size
        # The graphs' ranking is the machine's, and is kept. That of threads depends on its load.
        key = hashlib.sha256(f"{processor()} {size}".encode()).hexdigest()[:16]
        self._record = cache_folder() / "quickest" / key
        self.graph, *self._untried = files
        with suppress(OSError, ValueError):
            if (kept := self._record.read_text()) in files and files[kept].exists():
                self.graph, self._untried = kept, []
        self.threads = 1 if size < SMALL_GRAPH and not threads else self._cores
        self.runtime = OpenVino(files[self.graph], self.threads)

    def trials(self) -> Iterator[Turn]:
        """What takes each call, until the choice is made."""
        yield self.runtime  # It compiles.
        start, timed = time.perf_counter(), _Race(self.runtime)
        yield from repeat(timed, SETTLING_CALLS - 1)
        busy = timed.spent > MIN_BUSY_SHARE * (time.perf_counter() - start)
        del timed
        while busy and self.threads < self._cores:
            if not (yield from self._trial(self.graph, min(2 * self.threads, self._cores))):
                break
        for graph in self._untried:
            with suppress(InputError, OSError):
                yield from self._trial(graph, self.threads)
                write_atomic(self._record, self.graph.encode())

    def _trial(self, graph: str, threads: int) -> Generator[Turn, None, bool]:
        """Returns whether the rival took over."""
        pool = ThreadPoolExecutor(1)
        compiling = pool.submit(_compiled, self._files[graph], threads, self.inputs)
        pool.shutdown(wait=False)
        while not compiling.done():
            yield self.runtime
        race = _Race(self.runtime, compiling.result())
        while not race.over:
            yield race
        if won := race.speedup >= MIN_SPEEDUP:
            self.runtime, self.graph, self.threads = compiling.result(), graph, threads
        return won


def _compiled(graph: Path, threads: int, inputs: Inputs) -> OpenVino:
    runtime = OpenVino(graph, threads)
    runtime(inputs)
    return runtime


class _Race:
    """Times each runner on each input, in alternating order, and answers as the first does."""

    def __init__(self, *runners: Turn) -> None:
        self._runners = runners
        self._seconds: list[dict[Turn, float]] = []

    def __call__(self, inputs: Inputs) -> Outputs:
        outputs, seconds = {}, {}
        for runner in self._runners[:: -1 if len(self._seconds) % 2 else 1]:
            start = time.perf_counter()
            outputs[runner] = runner(inputs)
            seconds[runner] = time.perf_counter() - start
        self._seconds.append(seconds)
        return outputs[self._runners[0]]

    @property
    def spent(self) -> float:
        return sum(sum(each.values()) for each in self._seconds)

    @property
    def over(self) -> bool:
        return len(self._seconds) >= (MIN_ROUNDS if self.spent > TRIAL_SECONDS else MAX_ROUNDS)

    @property
    def speedup(self) -> float:
        holder, rival = self._runners
        return statistics.median(each[holder] / each[rival] for each in self._seconds)
