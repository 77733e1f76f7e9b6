"""A camera's three topics, as frames."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from rclpy.node import Node

from roomsight_core.messages.camera_info import is_rectified
from roomsight_core.messages.images import to_rgb
from roomsight_core.messages.serialization import IMAGE, SECOND, deserialize, stamp_of
from roomsight_core.ros.inputs import Input
from roomsight_core.streaming.health import Health
from roomsight_core.streaming.latest_frame import LatestFrameWorker
from roomsight_core.streaming.rgbd_sync import DEFAULT_MAX_OFFSET, Geometry, RgbdSync
from roomsight_core.types.errors import cause
from roomsight_core.types.frame import Frame

QUICK_SECONDS = 0.005  # work this short is done in the callback, which saves waking a thread


class CameraInputs:
    """`work` gets the newest frame, its header, and the future of its depth and camera.

    Frames that come during `work` are dropped. It returns a future if it will finish later.
    """

    def __init__(
        self,
        node: Node,
        work: Callable[[Frame, Any, Future[Geometry]], Future[None] | None],
        max_offset: Callable[[], float] = lambda: DEFAULT_MAX_OFFSET,
    ) -> None:
        self._node, self._work = node, work
        self._health, self.sync = Health(), RgbdSync(max_offset)
        self._worker = LatestFrameWorker(self._process, QUICK_SECONDS)
        self._inputs = {
            "image": Input(node, "image", self._receive),
            "depth": Input(node, "depth", self.sync.add_depth),
            "camera_info": Input(node, "camera_info", self.sync.add_info),
        }

    @property
    def topic(self) -> str:
        return self._inputs["image"].topic

    def _receive(self, kind: str, cdr: bytes, arrival: float) -> None:
        # The executor serves its queues in an order of its own, and depth may be waiting in one.
        self._inputs["camera_info"].take_waiting()
        self._inputs["depth"].take_waiting()
        self._health.note_received(dropped=self._worker.offer((kind, cdr, arrival)))

    def _process(self, received: tuple[str, bytes, float]) -> None:
        kind, cdr, arrival = received
        try:
            image = deserialize(cdr, kind)
            frame = Frame(to_rgb(image), seconds=stamp_of(image) / SECOND or arrival)
            self.sync.rectified = is_rectified(self.topic)
            geometry = self.sync.add_colour(image.header, frame.size, arrival)
            later = self._work(frame, image.header, geometry)
        except Exception as error:  # No frame, however odd, may end the worker.
            self._health.note_skipped(cause(error))
            return
        if later:
            later.add_done_callback(lambda done: self._note(arrival, done.exception()))
        else:
            self._note(arrival, None)

    def _note(self, arrival: float, error: BaseException | None) -> None:
        if error:
            self._health.note_skipped(cause(error))
        else:
            self._health.note_processed(arrival)

    def find_companions(self) -> None:
        """For each of depth and camera info that nobody publishes, try the likeliest topic."""
        colour = self.topic.removesuffix("/compressed")
        offered = self._node.get_topic_names_and_types()
        depths = [name for name, kinds in offered if "depth" in name and IMAGE in kinds]

        def rank(name: str) -> tuple[int, bool]:
            shared = len(posixpath.commonpath([name, posixpath.dirname(colour)]))
            return shared, "align" in name or "regist" in name

        likeliest = {
            "camera_info": posixpath.join(posixpath.dirname(colour), "camera_info"),
            "depth": max(depths, key=rank, default=None),
        }
        for name, topic in likeliest.items():
            if topic and not self._inputs[name].follow_publishers():
                self._inputs[name].look_at(topic)

    def report(self) -> tuple[str | None, dict[str, object]]:
        """What is wrong, and figures. Call it now and then: it also follows the publishers."""
        self.sync.poll(now := time.monotonic())
        values: dict[str, object] = {}
        publishers = {name: each.follow_publishers() for name, each in self._inputs.items()}
        for name, each in self._inputs.items():
            values |= {f"{name}_topic": each.topic, f"{name}_publishers": publishers[name]}
        image = self._inputs["image"]
        self._health.note_lost(image.lost, image.reliable)
        values |= self._health.values()
        values |= {"with_depth": self.sync.paired, "depth_offset_s": self.sync.offset}
        trouble = self._health.trouble(self.topic, publishers["image"]) or self.sync.trouble(now)
        return trouble, values

    def close(self) -> None:
        for each in self._inputs.values():
            each.close()
        self._worker.stop()
