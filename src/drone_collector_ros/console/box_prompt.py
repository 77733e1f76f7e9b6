"""Boxes drawn in the console on one frame of a recording."""

from __future__ import annotations

import threading
from contextlib import closing
from pathlib import Path

from drone_collector_ros.console.server import Console, announce
from drone_collector_ros.session.capture import BY_HAND, LiveSession
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import Annotation


class _Prompt(LiveSession):
    """Its stream is one frame, and Start only ends the question."""

    mode = "still"

    def __init__(self, out: Path, rates: dict[str, float]) -> None:
        super().__init__(out, 0, rates)
        self.answered = threading.Event()

    def start(self, pattern: str = BY_HAND, clearance: bool = False) -> None:
        if not self.status().targets:
            raise InputError("draw a box first")
        self.answered.set()


def ask_for_boxes(
    frame: Frame, out: Path, rates: dict[str, float], name: str, browser: bool
) -> tuple[list[Annotation], dict[str, float]]:
    """Also the filters' rates, which the user may have changed. `name` is a suggestion."""
    with closing(_Prompt(out, rates)) as session, closing(Console(session)) as console:
        session.suggested_name = name
        session.see(frame)
        announce(console, browser)
        session.answered.wait()
        status = session.status()
    return [Annotation(state.box.round(1), name) for name, state in status.targets], status.rates
