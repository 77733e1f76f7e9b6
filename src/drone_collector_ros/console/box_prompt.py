"""Boxes drawn in the console on one frame of a recording."""

from __future__ import annotations

import threading
from contextlib import closing
from pathlib import Path

import numpy as np

from drone_collector_ros.console.server import Console, announce
from drone_collector_ros.session.capture import CaptureSession
from drone_collector_ros.session.station import BY_HAND, Station
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame


class _Still(Station):
    mode = "still"

    def __init__(self, capture: CaptureSession) -> None:
        super().__init__(capture)
        self.answered = threading.Event()

    def start(self, pattern: str = BY_HAND, clearance: bool = False) -> None:
        if not self.capture.targets:
            raise InputError("draw a box first")
        self.answered.set()


def ask_for_boxes(
    frame: Frame, out: Path, rates: dict[str, float], browser: bool
) -> list[tuple[np.ndarray, str]]:
    """The user may change `rates` too."""
    with (
        closing(_Still(CaptureSession(out, 0, rates))) as station,
        closing(Console(station)) as console,
    ):
        station.capture.see(frame)
        announce(console, browser)
        station.answered.wait()
        return station.capture.drawn()
