"""A drawn box with its name and its tracker."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from drone_collector_ros.store.journal import TrackAnnotation
from drone_collector_ros.tracking.tracker import Tracker
from roomsight_core.datasets.labels import class_name
from roomsight_core.motion.patch import Pyramid
from roomsight_core.types.boxes import clip, share_inside, to_xywh
from roomsight_core.types.errors import InputError

MIN_BOX_SIDE = 8  # pixels
MAX_NAME_LENGTH = 100
MAX_TARGETS = 16  # each costs a tracker about 3 ms a frame
MIN_INSIDE = 0.8  # of a drawn box must be in the picture; less suggests corners given as a size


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
    name, (width, height) = class_name(name), frame.size
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"an object's name must be 1 to {MAX_NAME_LENGTH} characters")
    x, y, across, down = to_xywh(box[None])[0]
    written = f"the box {x:g},{y:g},{across:g},{down:g}"
    if not np.isfinite(box).all() or min(across, down) < MIN_BOX_SIDE:
        raise InputError(f"{written} must be at least {MIN_BOX_SIDE} pixels wide and high")
    if share_inside(box[None], width, height)[0] < MIN_INSIDE:
        raise InputError(f"{written} (X,Y,W,H) is not within the {width}x{height} picture")
    return Target(name, Tracker(frame, clip(box, width, height)))
