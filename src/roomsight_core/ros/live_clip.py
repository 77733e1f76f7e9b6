"""A camera's topic as a clip whose only frame is the newest."""

from __future__ import annotations

import os
import time
import weakref
from collections import deque
from contextlib import ExitStack

import numpy as np

from roomsight_core.io.clips import as_shown
from roomsight_core.messages.images import to_rgb
from roomsight_core.messages.serialization import deserialize
from roomsight_core.ros.inputs import Input
from roomsight_core.ros.player import spinning_node
from roomsight_core.types.errors import InputError

FOLLOW_SECONDS, STALE_SECONDS, PATIENCE = 0.5, 2.0, 4.0


class LiveClip:
    def __init__(self, topic: str) -> None:
        self.seconds: list[float] = []
        self._topic, self._newest = topic, deque[tuple[str, bytes, float]](maxlen=1)
        held, newest = ExitStack(), self._newest
        weakref.finalize(self, held.close)
        node = held.enter_context(spinning_node(f"roomsight_app_{os.getpid()}", "/"))
        try:
            name = node.resolve_topic_name(topic)
        except RuntimeError as error:
            raise InputError(
                f"{topic!r} is not a topic's name, such as /camera/image_raw"
            ) from error
        image = Input(node, "image", lambda *received: newest.append(received))
        image.look_at(name)
        node.create_timer(FOLLOW_SECONDS, image.follow_publishers)

    def picture(self, index: int, rough: bool = False) -> tuple[int, np.ndarray, tuple[int, int]]:
        deadline = time.monotonic() + PATIENCE
        while not (self._newest and time.monotonic() - self._newest[0][2] < STALE_SECONDS):
            if time.monotonic() > deadline:
                raise InputError(
                    f"no frames from {self._topic}: check the name, and that the camera runs"
                )
            time.sleep(0.05)
        kind, cdr, _ = self._newest[0]
        return as_shown(0, to_rgb(deserialize(cdr, kind)))
