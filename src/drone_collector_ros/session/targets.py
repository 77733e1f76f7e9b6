"""A drawn box with its name and its tracker."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from drone_collector_ros.store.drawn import checked_box, checked_name
from drone_collector_ros.store.journal import TrackAnnotation
from drone_collector_ros.tracking.tracker import Tracker
from roomsight_core.motion.patch import Pyramid

MAX_TARGETS = 16  # each costs a tracker about 3 ms a frame


@dataclass
class Target:
    name: str
    tracker: Tracker

    def annotation(self, number: int, drawn: bool = False) -> TrackAnnotation:
        seen = self.tracker.state
        status = "drawn" if drawn else seen.status
        return TrackAnnotation(
            target=number, name=self.name, box=seen.box.round(1).tolist(), status=status
        )


def new_target(frame: Pyramid, box: np.ndarray, name: str) -> Target:
    """From what the user drew and typed."""
    return Target(checked_name(name), Tracker(frame, checked_box(box, frame.size)))
