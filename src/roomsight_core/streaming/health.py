"""How a detector is keeping up with its camera."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence

import numpy as np

PATIENCE = 2.0  # seconds without a frame before that is worth a warning
WINDOW = 2.0  # seconds over which rate and latency are given


DELIVERY_REPORTS = 5  # over which lost frames are counted
MAX_LOST = 0.05  # of the frames: more is worth a warning
BEST_EFFORT_REMEDY = (
    "make the camera reliable, or start it with FASTRTPS_DEFAULT_PROFILES_FILE set to "
    "roomsight's config/fastdds.xml"
)
RELIABLE_REMEDY = "check the link, or use a compressed or smaller image"


def percentiles_ms(seconds: Sequence[float]) -> dict[str, float | None]:
    return {
        f"p{rank}": round(1000 * float(np.percentile(seconds, rank)), 3) if seconds else None
        for rank in (50, 99)
    }


class Health:
    def __init__(self) -> None:
        self.received = self.processed = self.dropped = self.skipped = self.lost = 0
        self._delivery: deque[tuple[int, int]] = deque(maxlen=DELIVERY_REPORTS)
        self._remedy = ""
        self._last_frame = time.monotonic()
        self._last_fault = (-WINDOW, "")
        self._done: deque[tuple[float, float]] = deque(maxlen=4096)

    def note_received(self, dropped: bool) -> None:
        self._last_frame = time.monotonic()
        self.received += 1
        self.dropped += dropped

    def note_processed(self, arrival: float) -> None:
        now = time.monotonic()
        self._done.append((now, now - arrival))
        self.processed += 1

    def note_skipped(self, fault: str) -> None:
        self._last_fault = (time.monotonic(), fault)
        self.skipped += 1

    def note_lost(self, total: int, reliable: bool) -> None:
        """Call it for each report."""
        self.lost, self._remedy = total, RELIABLE_REMEDY if reliable else BEST_EFFORT_REMEDY
        self._delivery.append((total, self.received))

    def trouble(self, topic: str, publishers: int) -> str | None:
        now = time.monotonic()
        if now - self._last_frame > PATIENCE:
            return (
                f"no frames from {topic}; if it is sending, {self._remedy}"
                if publishers
                else f"no publisher on {topic}"
            )
        lost, received = (
            np.subtract(self._delivery[-1], self._delivery[0]) if self._delivery else (0, 0)
        )
        if lost > max(1, MAX_LOST * (lost + received)):
            return f"frames from {topic} are being lost: {self._remedy}"
        when, fault = self._last_fault
        return f"skipping frames from {topic}: {fault}" if now - when < WINDOW else None

    def values(self) -> dict[str, object]:
        since = time.monotonic() - WINDOW
        latencies = [latency for when, latency in self._done.copy() if when > since]
        return {
            "received": self.received,
            "processed": self.processed,
            "dropped": self.dropped,
            "skipped": self.skipped,
            "lost": self.lost,
            "rate_hz": len(latencies) / WINDOW,
            **{f"latency_{rank}_ms": value for rank, value in percentiles_ms(latencies).items()},
        }
