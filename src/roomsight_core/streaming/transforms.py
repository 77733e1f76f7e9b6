"""A tree of frames over time, as tf2 keeps it, for bags and for nodes alike."""

from __future__ import annotations

import math
import threading
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable

import numpy as np

from roomsight_core.messages.serialization import SECOND
from roomsight_core.types.poses import Transform, inverse, pose_of, slerp

KEPT_SECONDS = 10  # of each moving frame, as in tf2
MAX_WAIT = 1.0  # seconds that work waits for its transform
MAX_WAITING = 300  # pieces of work
MAX_FRAMES = 10_000


class MissingTransform(LookupError):
    """Its text names the frames, and says whether the transform is absent or late."""


class TransformBuffer:
    """Any thread may call."""

    def __init__(self) -> None:
        self._links: dict[str, list[Transform]] = {}
        self._lock = threading.RLock()

    def add(self, transforms: Iterable[Transform]) -> None:
        """As tf2 does, it ignores one that is not a rigid transform between two frames."""
        with self._lock:
            for each in filter(_is_sound, transforms):
                if each.child in self._links or len(self._links) < MAX_FRAMES:
                    _insert(self._links.setdefault(each.child, []), each)

    def lookup(self, target: str, source: str, stamp: int) -> np.ndarray:
        """The pose of `source` in `target`. Stamp 0 takes the latest of each link."""
        target, source = target.lstrip("/"), source.lstrip("/")
        with self._lock:
            (ups, up_fault), (downs, down_fault) = (
                self._ancestors(f, stamp) for f in (source, target)
            )
        if (shared := next((frame for frame in ups if frame in downs), None)) is None:
            absent = f"no transform from {source!r} to {target!r} on /tf or /tf_static"
            raise MissingTransform(up_fault or down_fault or absent)
        return inverse(downs[shared]) @ ups[shared]

    def _ancestors(self, frame: str, stamp: int) -> tuple[dict[str, np.ndarray], str]:
        """The frame's pose in each frame above it, as far as is known; and why no further."""
        poses = {frame: (pose := np.eye(4))}
        while history := self._links.get(frame):
            try:
                frame, step = _at(history, stamp)
            except MissingTransform as error:
                return poses, str(error)
            if frame in poses:
                return poses, f"the tf tree has a loop through {frame!r}"
            poses[frame] = pose = step @ pose
        return poses, ""


def _is_sound(each: Transform) -> bool:
    is_unit = abs(each.quaternion @ each.quaternion - 1) < 0.01
    return bool(is_unit and np.isfinite(each.translation).all() and "" != each.parent != each.child)


def _stamp(each: Transform) -> int:
    return each.stamp or 0


def _insert(history: list[Transform], new: Transform) -> None:
    kept = KEPT_SECONDS * SECOND
    # A stamp from long before is a bag that has begun again, or a clock that has been reset.
    if history and (
        None in (new.stamp, history[-1].stamp) or _stamp(new) < _stamp(history[-1]) - kept
    ):
        history.clear()
    place = bisect_left(history, _stamp(new), key=_stamp)
    is_repeat = place < len(history) and history[place].stamp == new.stamp
    history[place : place + is_repeat] = [new]
    del history[: bisect_left(history, _stamp(history[-1]) - kept, key=_stamp)]


def _at(history: list[Transform], stamp: int) -> tuple[str, np.ndarray]:
    """The parent at that time, and the pose in it."""
    last = history[-1]
    if last.stamp is None or not stamp:
        return last.parent, pose_of(last.translation, last.quaternion)
    link, place = (
        f"the transform from {last.parent!r} to {last.child!r}",
        bisect_left(history, stamp, key=_stamp),
    )
    if stamp > last.stamp:
        raise MissingTransform(f"{link} is {(stamp - last.stamp) / SECOND:.2f} s late")
    if (early := _stamp(history[0]) - stamp) > 0:
        raise MissingTransform(
            f"{link} begins {early / SECOND:.2f} s after the picture; check use_sim_time"
        )
    before, after = history[place - (history[place].stamp != stamp)], history[place]
    if before is after or before.parent != after.parent:
        return before.parent, pose_of(before.translation, before.quaternion)
    share = (stamp - _stamp(before)) / (_stamp(after) - _stamp(before))
    translation = before.translation + share * (after.translation - before.translation)
    return before.parent, pose_of(translation, slerp(before.quaternion, after.quaternion, share))


class TransformQueue:
    """Work that is tried again until its transforms have come. Each `now` is on one clock."""

    def __init__(self) -> None:
        self.buffer, self._lock = TransformBuffer(), threading.RLock()
        self._waiting: deque[tuple[float, Callable[[], None]]] = deque(maxlen=MAX_WAITING)
        self.dropped = 0
        self.fault = ""
        """Why the latest work was dropped."""
        self._faulted = -math.inf

    def submit(self, work: Callable[[], None], now: float) -> None:
        """`work` looks its transforms up before it does anything else."""
        with self._lock:
            self._waiting.append((now, work))
            self.poll(now)

    def poll(self, now: float) -> None:
        with self._lock:
            for since, work in [self._waiting.popleft() for _ in range(len(self._waiting))]:
                try:
                    work()
                except MissingTransform as error:
                    if now - since < MAX_WAIT:
                        self._waiting.append((since, work))
                    else:
                        self.dropped, self.fault, self._faulted = self.dropped + 1, str(error), now

    def trouble(self, now: float) -> str | None:
        return self.fault if now - self._faulted < 2 * MAX_WAIT else None
