"""How a peer, in an environment of its own, is timed: one round for each line that it is sent."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

ANSWER = "seconds: "
WARM_UP = 3


def time_calls(call: Callable[[Any], object], frames: Sequence[Any]) -> list[float]:
    seconds = []
    for frame in [*frames[:WARM_UP], *frames]:
        start = time.perf_counter()
        call(frame)
        seconds.append(time.perf_counter() - start)
    return seconds[-len(frames) :]


def serve(calls: dict[str, Callable[[Any], object]], frames: Sequence[Any]) -> None:
    for _ in sys.stdin:
        times = {name: time_calls(call, frames) for name, call in calls.items()}
        print(f"\n{ANSWER}{json.dumps(times)}", flush=True)
