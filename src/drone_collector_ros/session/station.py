"""A live capture, and the drone if there is one: all that the console and the node can ask for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from drone_collector_ros.flight.state import Motion
from drone_collector_ros.session.capture import CaptureSession, FrozenFrame
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame

BY_HAND = "manual"
"""In place of a pattern: save samples while the user moves the camera."""


class Station:
    """With no drone. Whoever has the camera gives its frames to `capture.see`."""

    mode = "camera"

    def __init__(self, capture: CaptureSession) -> None:
        self.capture, self.trouble = capture, ""
        self.watch: Callable[[Frame], None] | None = None
        """Gets each of a drone's frames, after the tracker."""

    def command(self, name: str) -> None:
        """`takeoff`, `land` or `emergency`."""
        raise InputError("there is no drone")

    def operate(self, sticks: Motion | None = None, hold: bool = False) -> None:
        """The operator's heartbeat."""

    def draw(self, held: FrozenFrame, box: np.ndarray, name: str, add: bool = False) -> None:
        self.capture.draw(held, box, name, add)

    def start(self, pattern: str = BY_HAND, clearance: bool = False) -> None:
        self.capture.start()

    def stop(self) -> None:
        self.capture.saving = False

    def status(self) -> dict[str, Any]:
        capture = self.capture
        seen = [(target.name, target.tracker.state) for target in capture.targets]
        return {
            "mode": self.mode,
            "targets": [{"name": n, "box": s.box.tolist(), "status": s.status} for n, s in seen],
            "saving": capture.saving,
            "saved": capture.saved,
            "problem": capture.problem or self.trouble,
            "rates": capture.rates,
            "coverage": capture.coverage.to_json(),
        }

    def close(self) -> None:
        self.capture.close()
