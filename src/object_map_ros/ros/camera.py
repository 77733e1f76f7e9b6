"""One camera's detector and depth, as views for the map."""

from __future__ import annotations

import math
import posixpath
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from rclpy.node import Node
from vision_msgs.msg import Detection2DArray, Detection3DArray

from object_map_ros.mapper import Mapper
from object_map_ros.view import View
from roomsight_core.inference.lifting import boxes_3d, with_3d
from roomsight_core.messages.camera_info import is_rectified
from roomsight_core.messages.detections import to_boxes_3d, to_detections
from roomsight_core.messages.images import to_rgb
from roomsight_core.messages.serialization import (
    DETECTIONS,
    DETECTIONS_3D,
    SECOND,
    deserialize,
    peek_stamp,
    stamp_of,
)
from roomsight_core.ros.inputs import Input
from roomsight_core.streaming.rgbd_sync import PATIENCE, Geometry, RgbdSync
from roomsight_core.types.box_3d import Box3D
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError, cause

KEPT_IMAGES = 12  # not decoded, until an object wants a picture
QUEUE = 30  # detection messages


class MapCamera:
    """It takes `detections_3d` while they come, and otherwise `detections`."""

    def __init__(self, node: Node, namespace: str, mapper: Mapper, pictures: bool) -> None:
        self._namespace, self._mapper, self._sync = namespace, mapper, RgbdSync()
        self._info: Any = None
        self._images: deque[tuple[int, str, bytes]] = deque(maxlen=KEPT_IMAGES)
        self._last_any, self._last_3d, self._fault = time.monotonic(), -math.inf, (-math.inf, "")
        receivers = {"depth": self._sync.add_depth, "camera_info": self._add_info} | (
            {"image": self._add_image} if pictures else {}
        )
        self._inputs = [
            Input(node, name, receive, namespace) for name, receive in receivers.items()
        ]
        for kind, topic, is_3d in (
            (Detection3DArray, "detections_3d", True),
            (Detection2DArray, "detections", False),
        ):
            receive = partial(self._guarded, self._receive, is_3d)
            subscription = node.create_subscription(
                kind, posixpath.join(namespace, topic), receive, QUEUE, raw=True
            )
        self._topic = subscription.topic_name

    def _add_info(self, kind: str, cdr: bytes, now: float) -> None:
        self._info = deserialize(cdr, kind)
        self._sync.add_info(kind, cdr, now)

    def _add_image(self, kind: str, cdr: bytes, now: float) -> None:
        self._images.append((peek_stamp(cdr), kind, cdr))

    def _picture(self, stamp: int) -> np.ndarray | None:
        with suppress(InputError):
            return next(
                (
                    to_rgb(deserialize(cdr, kind))
                    for each, kind, cdr in self._images
                    if each == stamp
                ),
                None,
            )
        return None

    def _guarded(self, work: Callable[..., None], *arguments: Any) -> None:
        try:
            work(*arguments)
        except Exception as error:  # No message, however odd, may end the node.
            self._fault = time.monotonic(), cause(error)

    def _receive(self, is_3d: bool, cdr: bytes) -> None:
        self._last_any = now = time.monotonic()
        if is_3d:
            self._last_3d = now
        elif now - self._last_3d < PATIENCE:
            return
        array, info = deserialize(cdr, DETECTIONS_3D if is_3d else DETECTIONS), self._info
        if not info:
            if not is_3d:
                raise InputError("no camera_info has come")
            return self._add(array, is_3d, array.header.frame_id, Geometry())
        for each in self._inputs:
            each.take_waiting()
        head = replace(array.header, frame_id=info.header.frame_id)
        size = (
            (info.roi.width or info.width) // (info.binning_x or 1),
            (info.roi.height or info.height) // (info.binning_y or 1),
        )
        add = partial(self._guarded, self._add, array, is_3d, head.frame_id)
        if self._sync.has_depth(now):
            self._sync.add_colour(head, size, now).add_done_callback(
                lambda done: add(done.result())
            )
        else:
            add(Geometry(camera=self._sync.camera(size)))

    def _add(self, array: Any, is_3d: bool, camera_frame: str, geometry: Geometry) -> None:
        stamp, now, (depth, camera) = stamp_of(array), time.monotonic(), geometry
        picture = cache(partial(self._picture, stamp))
        view = View(
            np.eye(4), stamp / SECOND or time.time(), camera, depth, picture, source=self._namespace
        )
        found: Detections | list[Box3D] = to_boxes_3d(array) if is_3d else to_detections(array)
        if isinstance(found, Detections) and depth is not None:
            found = boxes_3d(with_3d(found, depth, camera))
        self._mapper.add(view, camera_frame, stamp, found, array.header.frame_id, now)

    def trouble(self) -> str | None:
        """Call it now and then: it also follows the publishers."""
        self._sync.poll(now := time.monotonic())
        for each in self._inputs:
            each.follow_publishers()
        self._sync.rectified = is_rectified(self._inputs[-1].topic)
        if now - self._last_any > 2 * PATIENCE:
            return f"no detections on {self._topic}"
        return f"{self._topic}: {self._fault[1]}" if now - self._fault[0] < PATIENCE else None
