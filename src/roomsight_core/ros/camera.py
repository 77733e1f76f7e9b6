"""A camera's three topics, as frames."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from roomsight_core.messages.images import to_rgb
from roomsight_core.messages.serialization import IMAGE, SECOND, deserialize, stamp_of
from roomsight_core.ros.inputs import Input
from roomsight_core.streaming.health import Health
from roomsight_core.streaming.latest_frame import LatestFrameWorker
from roomsight_core.streaming.rgbd_sync import DEFAULT_MAX_OFFSET, RgbdSync
from roomsight_core.types.errors import cause
from roomsight_core.types.frame import Frame

QUICK_SECONDS = 0.005


class CameraInputs:
    """`work` gets the newest frame and its message. Frames that come meanwhile are dropped."""

    def __init__(
        self,
        node: Node,
        work: Callable[[Frame, Any], None],
        max_offset: Callable[[], float] = lambda: DEFAULT_MAX_OFFSET,
    ) -> None:
        self._node, self._work, self._most_offset = node, work, max_offset
        self._health, self._pairing = Health(), RgbdSync()
        self._worker = LatestFrameWorker(self._process)
        # Messages that wait together are taken in this order, so colour finds its depth there.
        self._inputs = {
            "camera_info": Input(node, "camera_info", self._pairing.add_info),
            "depth": Input(node, "depth", self._pairing.add_depth),
            "image": Input(node, "image", self._receive),
        }

    @property
    def topic(self) -> str:
        return self._inputs["image"].topic

    def _receive(self, kind: str, cdr: bytes) -> None:
        # Depth that was subscribed to later is taken later, so colour must not hold it up.
        depth_first = self._inputs["depth"].since <= self._inputs["image"].since
        self._worker.quick = QUICK_SECONDS if depth_first else 0
        self._health.note_received(dropped=self._worker.offer((kind, cdr, time.monotonic())))

    def _process(self, received: tuple[str, bytes, float]) -> None:
        kind, cdr, arrival = received
        try:
            image: Any = deserialize(cdr, kind)
            rgb = to_rgb(image)
            depth, camera = self._pairing.find(image, rgb.shape, self._most_offset())
            seconds = stamp_of(image) / SECOND or arrival
            self._work(Frame(rgb, depth=depth, camera=camera, seconds=seconds), image)
        except Exception as error:  # No frame, however odd, may end the worker.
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
        values: dict[str, object] = {}
        publishers = {name: each.follow_publishers() for name, each in self._inputs.items()}
        for name, each in self._inputs.items():
            values |= {f"{name}_topic": each.topic, f"{name}_publishers": publishers[name]}
        values |= self._health.values()
        values |= {"with_depth": self._pairing.paired, "depth_offset_s": self._pairing.offset}
        return self._health.trouble(
            self.topic, publishers["image"]
        ) or self._pairing.trouble(), values

    def close(self) -> None:
        for each in self._inputs.values():
            each.close()
        self._worker.stop()
