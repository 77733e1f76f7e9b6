"""A capture from a live stream: boxes are drawn while it runs, and samples saved as they come."""

from __future__ import annotations

import threading
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from drone_collector_ros.session.coverage import Coverage
from drone_collector_ros.session.targets import MAX_TARGETS, Sampler, Target, new_target
from drone_collector_ros.session.writer import Saver
from drone_collector_ros.store.collection import create
from drone_collector_ros.store.filter_rates import rotation
from drone_collector_ros.store.journal import TrackAnnotation
from drone_collector_ros.tracking.patch import Pyramid
from roomsight_core.io.images import decode_rgb, encode_jpeg, resized, shrunk
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.utils.sampling import spread

RECENT_FRAMES, MAX_REPLAYED = 600, 100
SHOWN_SIDE, SHOWN_QUALITY = 1280, 80
NEW_VIEW, SAME_VIEW_SECONDS = 1.5, 5.0  # mean change of a thumbnail, of 255; or else this long


@dataclass(frozen=True)
class BufferedFrame:
    """A frame as it is remembered and shown."""

    index: int
    seconds: float
    size: tuple[int, int]
    jpeg: bytes
    clean: bool

    def rgb(self) -> np.ndarray:
        return resized(decode_rgb(self.jpeg), *self.size)


@dataclass(frozen=True)
class FrozenFrame:
    """A frame to draw on."""

    index: int
    frame: Frame
    clean: bool = True
    heading: float | None = None


class CaptureSession:
    def __init__(self, root: Path, interval: float, rates: dict[str, float]) -> None:
        self._pace = Sampler(interval)
        create(root)
        self.root, self.rates, self._filters = root, rates, rotation(rates)
        self.targets: list[Target] = []
        self.recent: deque[BufferedFrame] = deque(maxlen=RECENT_FRAMES)
        self.coverage, self.saved, self.saving, self.problem = Coverage(), 0, False, ""
        self.newest_clean: FrozenFrame | None = None
        self._drawn: list[tuple[FrozenFrame, TrackAnnotation]] = []
        self._thumbnail, self._sampled = np.zeros(0), 0.0
        self._saver, self._lock = Saver(root, self._fail), threading.RLock()

    def see(self, frame: Frame, clean: bool = True, heading: float | None = None) -> None:
        size = frame.rgb.shape[1], frame.rgb.shape[0]
        jpeg = encode_jpeg(shrunk(frame.rgb, SHOWN_SIDE), SHOWN_QUALITY)
        with self._lock:
            index = self.recent[-1].index + 1 if self.recent else 0
            if self.recent and self.recent[-1].size != size:
                self.clear()
                self.recent.clear()
            pyramid, held = Pyramid(frame.rgb), FrozenFrame(index, frame, clean, heading)
            sightings = [target.tracker.update(pyramid, clean) for target in self.targets]
            self.recent.append(BufferedFrame(index, frame.seconds, size, jpeg, clean))
            self.newest_clean = held if clean else self.newest_clean
            if self.saving and clean and sightings and sightings[0].status == "tracking":
                self._sample(held)

    def _sample(self, held: FrozenFrame) -> None:
        seconds = held.frame.seconds
        thumbnail = cv2.resize(shrunk(held.frame.rgb, 64), (32, 24)).astype(int)
        same = self._thumbnail.size and np.abs(thumbnail - self._thumbnail).mean() < NEW_VIEW
        if not (same and seconds - self._sampled < SAME_VIEW_SECONDS) and self._pace.take(
            0, seconds
        ):
            self._thumbnail, self._sampled = thumbnail, seconds
            self._save(held, [target.sighted(number) for number, target in enumerate(self.targets)])

    def _save(self, held: FrozenFrame, objects: list[TrackAnnotation]) -> None:
        def done() -> None:
            self.saved += 1
            for each in objects:
                if each.sure:
                    extent = np.subtract(each.box[2:], each.box[:2]) / held.frame.rgb.shape[1::-1]
                    self.coverage.add(each.name, held.heading, extent.max())

        self._saver.save(held.frame, held.index, next(self._filters), objects, done)

    def _fail(self, problem: str) -> None:
        self.saving, self.problem = False, problem

    def held_at(self, seconds: float | None) -> FrozenFrame:
        """The remembered frame nearest to that time, or else the newest clean one."""
        with self._lock:
            if seconds is None and self.newest_clean:
                return self.newest_clean
            if not self.recent or seconds is None:
                raise InputError("there is no whole picture yet")
            seen = min(self.recent, key=lambda seen: abs(seen.seconds - seconds))
        if abs(seen.seconds - seconds) > 1:
            raise InputError("the box is on a frame that is too old, or of another camera")
        return FrozenFrame(seen.index, Frame(seen.rgb(), seconds=seen.seconds), seen.clean)

    def draw(self, held: FrozenFrame, box: np.ndarray, name: str, add: bool = False) -> None:
        """Follow a box from the frame it was drawn on. Unless it is added to the others, or has
        the only one's name, it begins a new capture."""
        target = new_target(Pyramid(held.frame.rgb), box, name)
        drawn = target.sighted(0, drawn=True)
        caught_up = self._catch_up(target, held.index)
        with self._lock:
            if add and len(self.targets) == MAX_TARGETS:
                raise InputError(f"over the limit of {MAX_TARGETS} boxes")
            self._catch_up(target, caught_up)
            if not add and [each.name for each in self.targets] != [target.name]:
                self.clear()
            self.targets = [*self.targets, target] if add else [target]
            drawn.target = len(self.targets) - 1
            self._drawn = [*self._drawn, (held, drawn)] if add else [(held, drawn)]
            self.saving = False

    def _catch_up(self, target: Target, since: int) -> int:
        with self._lock:
            missed = [seen for seen in self.recent if seen.index > since]
        for seen in spread(missed[::-1], MAX_REPLAYED)[::-1]:
            target.tracker.update(Pyramid(seen.rgb()), seen.clean)
        return missed[-1].index if missed else since

    def drawn(self) -> list[tuple[np.ndarray, str]]:
        return [(np.array(each.box), each.name) for _, each in self._drawn]

    def start(self) -> None:
        with self._lock:
            if not self.targets:
                raise InputError("draw a box first")
            self.saving, self.problem = True, ""
            frames = {held.index: held for held, _ in self._drawn if held.clean}
            for index, held in frames.items():
                self._pace.take(0, held.frame.seconds)
                # An object drawn on another frame is in this one too, with no box.
                mine = {each.target: each for on, each in self._drawn if on.index == index}
                self._save(
                    held, [mine.get(n) or _unboxed(t, n) for n, t in enumerate(self.targets)]
                )
            self._drawn = []

    def clear(self) -> None:
        """End the capture, which can then be refined."""
        with self._lock:
            self.saving, self.targets, self._drawn = False, [], []
            self._saver.end()

    def close(self) -> None:
        self.saving = False
        self._saver.close()


def _unboxed(target: Target, number: int) -> TrackAnnotation:
    return target.sighted(number).model_copy(update={"status": "lost", "dropped": "lost"})
