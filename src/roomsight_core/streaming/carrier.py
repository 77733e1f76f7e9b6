"""An answer for every frame, from a network that may be slower than the camera."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from roomsight_core.io.images import shrunk
from roomsight_core.motion.carried_boxes import CarriedBoxes
from roomsight_core.motion.patch import Pyramid
from roomsight_core.streaming.latest_frame import LatestFrameWorker
from roomsight_core.types.detections import Detections

INLINE_SECONDS = 0.01  # a pass this short is done on the spot
OWN_SECONDS = 0.02  # that a frame may wait for its own pass, even if the next has come
MAX_BEHIND = 90  # frames that are kept for a pass's boxes to catch up through
KEPT_SIDE = 640  # pixels, of those


@dataclass(eq=False)
class _Item:
    number: int
    rgb: np.ndarray
    detect: Callable[[], Detections]
    publish: Callable[[Detections], None]
    glance: Callable[[], Detections] | None
    arrival: float = field(default_factory=time.monotonic)
    answered: Future[None] = field(default_factory=Future)

    @cached_property
    def picture(self) -> Pyramid:
        return Pyramid(shrunk(self.rgb, KEPT_SIDE))

    @property
    def scale(self) -> np.ndarray:
        return np.tile(self.picture.size / self.rgb.shape[1::-1], 2)

    def boxes(self, found: Detections) -> CarriedBoxes:
        return CarriedBoxes(self.picture, found.with_boxes(found.boxes * self.scale))


class Carrier:
    """The network works on the newest frame, on a thread of its own.

    A frame that finds it idle waits for its own detections, but only until the next frame comes.
    Any other is answered at once, with the last pass's boxes moved to where the objects now are.
    Answers come in order. Only one thread may submit.
    """

    def __init__(self) -> None:
        self._lock, self._worker = threading.Lock(), LatestFrameWorker(self._pass, INLINE_SECONDS)
        self._submitted = self._finished = self._passes = self._carried = 0
        self._held: _Item | None = None
        self._behind: deque[tuple[int, Pyramid]] = deque(maxlen=MAX_BEHIND)
        self._last: _Item | None = None
        self._found = Detections()
        self._error: Exception | None = None
        self._boxes: CarriedBoxes | None = None
        self._age: float | None = None

    def submit(
        self,
        rgb: np.ndarray,
        detect: Callable[[], Detections],
        publish: Callable[[Detections], None],
        glance: Callable[[], Detections] | None = None,
    ) -> Future[None]:
        """The future ends when the frame's detections have been published, or with the error.

        `glance` is a quicker, coarser `detect`. While the network is outrun, it runs between the
        passes, so that an object that comes into view need not wait for two of them.
        """
        if held := self._held:
            wait([held.answered], max(0, held.arrival + OWN_SECONDS - time.monotonic()))
        with self._lock:
            idle = self._submitted == self._finished
            self._submitted += 1
            item = _Item(self._submitted, rgb, detect, publish, glance)
            for each in () if idle else filter(None, [self._held, item]):
                self._answer(each, partial(self._carry, each))
            self._held = item if idle else None
        self._worker.offer(item, slow=glance is not None)
        return item.answered

    def _answer(self, item: _Item, found: Callable[[], Detections]) -> None:
        try:
            if self._error:
                raise self._error.with_traceback(None)
            item.publish(found())
        except Exception as error:
            item.answered.set_exception(error)
        else:
            item.answered.set_result(None)
        self._age = time.monotonic() - self._last.arrival if self._last else None

    def _carry(self, item: _Item) -> Detections:
        self._carried += 1
        self._behind.append((item.number, item.picture))
        if not self._last:
            return Detections()
        self._boxes = self._boxes or self._last.boxes(self._found)
        found = self._boxes.update(item.picture)
        return found.with_boxes(found.boxes / item.scale)

    def _pass(self, item: _Item) -> None:
        just_passed = self._last and self._last.number == self._finished
        glance = item.glance if just_passed and self._boxes and item.answered.done() else None
        found, error = Detections(), None
        try:
            found = (glance or item.detect)()
        except Exception as raised:  # Frames fail with it until a pass succeeds.
            error = raised
        with self._caught_up(item, found) as boxes:
            self._finished = item.number
            if glance and self._boxes:
                self._boxes.merge(boxes or item.boxes(found))
                return
            self._last, self._found, self._error, self._boxes = item, found, error, boxes
            self._passes += 1
            if self._held is item:
                self._held = None
                self._answer(item, lambda: found)

    @contextmanager
    def _caught_up(self, item: _Item, found: Detections) -> Iterator[CarriedBoxes | None]:
        """It holds the lock, and gives the boxes on the newest frame; None if that is `item`."""
        boxes, reached = None, item.number
        while True:
            with self._lock:
                if not (missed := [each for each in self._behind if each[0] > reached]):
                    self._behind.clear()
                    yield boxes
                    return
            # Outside the lock, so that frames are still answered from the pass before.
            boxes, reached = boxes or item.boxes(found), missed[-1][0]
            for _, picture in missed:
                boxes.update(picture)

    def values(self) -> dict[str, object]:
        """For diagnostics. The age is that of the last pass's frame, at the latest answer."""
        age = self._age and round(1000 * self._age, 1)
        return {"passes": self._passes, "carried": self._carried, "pass_age_ms": age}

    def close(self) -> None:
        self._worker.stop()
        self._last = self._held = None  # They hold on to the model.
