"""Frames and tf into a map, for bags and for the node alike."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from object_map_ros.object_map import ObjectMap
from object_map_ros.view import View
from roomsight_core.streaming.transforms import MissingTransform, TransformQueue
from roomsight_core.types.box_3d import Box3D
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError

PATH_STEP, MAX_PATH = 0.05, 4000  # metres; points


class Mapper:
    def __init__(self, object_map: ObjectMap, transforms: TransformQueue, odom_frame: str) -> None:
        self.map, self.transforms, self._odom_frame = object_map, transforms, odom_frame
        self.frames = 0
        self.path: list[np.ndarray] = []
        """The camera's, thinned."""

    def add(
        self,
        view: View,
        camera_frame: str,
        stamp: int,
        found: Detections | Sequence[Box3D],
        frame: str,
        now: float,
    ) -> None:
        """`view` needs no pose yet. If `found` is boxes in space, they are in `frame`."""
        lookup = partial(self.transforms.buffer.lookup, self.map.frame, stamp=stamp)

        def work() -> None:
            pose, boxes, correction = lookup(camera_frame), found, None
            if not isinstance(found, Detections):
                to_map = lookup(frame)
                boxes = [each.moved(to_map) for each in found]
            with suppress(MissingTransform):  # Not every robot has such a frame.
                correction = lookup(self._odom_frame)
            self.map.see(replace(view, pose=pose, correction=correction), boxes)
            self.frames += 1
            if not self.path or math.dist(self.path[-1], pose[:3, 3]) > PATH_STEP:
                self.path = [
                    *(self.path if len(self.path) < MAX_PATH else self.path[::2]),
                    pose[:3, 3],
                ]

        self.transforms.submit(work, now)


def open_map(path: Path, frame: str) -> ObjectMap:
    """The one that is saved there, or else a new one."""
    object_map = ObjectMap.load(path) if path.exists() else ObjectMap(frame)
    if object_map.frame != frame:
        raise InputError(
            f"{path}: its objects are in the frame {object_map.frame!r}, not {frame!r}"
        )
    return object_map
