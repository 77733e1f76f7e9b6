"""The one capture loop: frames come in, boxes are drawn and tracked, and samples go out."""

from __future__ import annotations

import threading
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import numpy as np

from drone_collector_ros.flight.state import Motion
from drone_collector_ros.session.frame_buffer import FrameBuffer, FrozenFrame
from drone_collector_ros.session.samplers import LiveSampler, Sampler
from drone_collector_ros.session.status import CaptureStatus, FlightStatus
from drone_collector_ros.session.targets import MAX_TARGETS, Target, new_target
from drone_collector_ros.session.writer import BackgroundWriter, SampleWriter
from drone_collector_ros.store.filter_rates import checked_rates, rotation
from drone_collector_ros.store.journal import TrackAnnotation
from roomsight_core.motion.patch import Pyramid
from roomsight_core.types.boxes import iou
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame

SAME_BOX_IOU = 0.3  # a new box that overlaps an old one by more corrects it
BY_HAND = "manual"
"""In place of a flight pattern: save samples while the user moves the camera."""


class CaptureSession:
    """It alone changes its state, under one lock, so any thread may call it.

    A live session has a `buffer`, so that a box can be drawn on a frame that has passed.
    """

    mode = "camera"

    def __init__(
        self,
        root: Path,
        sampler: Sampler,
        rates: dict[str, float],
        writer: SampleWriter,
        buffer: FrameBuffer | None = None,
    ) -> None:
        self.root, self.buffer = root, buffer
        self._sampler, self._writer, self._rates = sampler, writer, dict(rates)
        self._filters = rotation(self._rates)
        self._lock = threading.RLock()
        self._targets: list[Target] = []
        self._drawn: list[tuple[FrozenFrame, TrackAnnotation]] = []
        self._newest: FrozenFrame | None = None
        self._newest_clean: FrozenFrame | None = None
        self._saving, self._saved, self._dropped, self._problem = False, 0, 0, ""

    def see(self, frame: Frame, clean: bool = True, heading: float | None = None) -> None:
        with self._lock:
            before = self._newest
            frozen = FrozenFrame(before.index + 1 if before else 0, frame, clean, heading)
            if before and before.frame.size != frame.size:
                self.finish()
            self._newest, self._newest_clean = frozen, frozen if clean else self._newest_clean
            if self.buffer:
                self.buffer.add(frozen)
            pyramid = Pyramid(frame.rgb)
            states = [target.tracker.update(pyramid, clean) for target in self._targets]
            if self._saving and self._sampler.is_due(frozen, states[0].status == "tracking"):
                self._save(frozen, [each.annotation(n) for n, each in enumerate(self._targets)])

    def see_photo(self, frame: Frame, index: int) -> None:
        """One that does not continue the frames before it. Refining looks for the objects.

        `index` counts from the frame that was drawn on.
        """
        with self._lock:
            frozen = FrozenFrame(index, frame, True, None)
            if self._saving and (index < 0 or self._sampler.is_due(frozen, False)):
                objects = [each.annotation(n) for n, each in enumerate(self._targets)]
                self._save(frozen, [o.model_copy(update={"status": "untracked"}) for o in objects])

    def freeze(self, seconds: float | None = None) -> FrozenFrame:
        """The remembered frame nearest to that time, or else the newest clean one."""
        if seconds is not None and self.buffer:
            return self.buffer.at(seconds)
        if not self._newest_clean:
            raise InputError("there is no whole picture yet")
        return self._newest_clean

    def draw(self, frozen: FrozenFrame, box: np.ndarray, name: str, add: bool = False) -> None:
        """Follow a box from the frame it was drawn on. Unless it is added to the others, or has
        the only one's name, it begins a new capture."""
        target = new_target(Pyramid(frozen.frame.rgb), box, name)
        drawn = target.annotation(0, drawn=True)
        # Most of the catching up is done outside the lock, so that the video goes on.
        reached = self.buffer.catch_up(target.tracker, frozen.index) if self.buffer else 0
        with self._lock:
            if add and len(self._targets) == MAX_TARGETS:
                raise InputError(f"over the limit of {MAX_TARGETS} boxes")
            if self.buffer:
                self.buffer.catch_up(target.tracker, reached)
            if not add and [each.name for each in self._targets] != [target.name]:
                self.finish()
            self._targets = [*self._targets, target] if add else [target]
            drawn.target = len(self._targets) - 1
            self._drawn = [*self._drawn, (frozen, drawn)] if add else [(frozen, drawn)]
            self._saving = False

    def draw_or_correct(self, frozen: FrozenFrame, box: np.ndarray, name: str) -> None:
        """Add a box, in place of any that it covers, or that has its name and has been lost."""
        before = self.status().targets
        self.draw(frozen, box, name, add=True)
        with self._lock:
            new = self._targets[-1]
            for number, (old_name, state) in enumerate(before):
                is_lost = old_name.casefold() == new.name.casefold() and state.status != "tracking"
                if is_lost or iou(state.box, new.tracker.state.box) > SAME_BOX_IOU:
                    self._targets[number] = self._targets.pop()
                    self._begin_again(new)
                    break

    def drop(self, number: int) -> None:
        """Stop following one box."""
        with self._lock:
            self._targets = [each for place, each in enumerate(self._targets) if place != number]
            self._begin_again(None)

    def _begin_again(self, new: Target | None) -> None:
        """In a new capture, since a box's number names its object throughout one."""
        targets, drawn = self._targets, self._drawn
        self.finish()
        self._targets = targets
        for number, target in enumerate(targets):
            if target is new:
                self._drawn.append(
                    (drawn[-1][0], drawn[-1][1].model_copy(update={"target": number}))
                )
            elif self._newest and target.tracker.state.status == "tracking":
                self._drawn.append((self._newest, target.annotation(number, drawn=True)))

    def start(self, pattern: str = BY_HAND, clearance: bool = False) -> None:
        """Save the frames that were drawn on, and samples from now on."""
        with self._lock:
            if not self._targets:
                raise InputError("draw a box first")
            self._saving, self._problem = True, ""
            frames = {frozen.index: frozen for frozen, _ in self._drawn if frozen.clean}
            for index, frozen in frames.items():
                # An object drawn on another frame is in this one too, with no box.
                mine = {each.target: each for on, each in self._drawn if on.index == index}
                self._save(
                    frozen, [mine.get(n) or _unboxed(t, n) for n, t in enumerate(self._targets)]
                )
            self._drawn = []

    def stop(self) -> None:
        self.stop_saving()

    def stop_saving(self) -> None:
        with self._lock:
            self._saving = False

    def finish(self) -> None:
        """End the capture, which can then be refined."""
        with self._lock:
            self._saving, self._targets, self._drawn = False, [], []
            self._writer.end_capture()

    def set_rates(self, changes: dict[str, float]) -> None:
        with self._lock:
            self._rates.update(checked_rates(self._rates | changes))

    def status(self) -> CaptureStatus:
        with self._lock:
            targets = [(target.name, target.tracker.state) for target in self._targets]
            return CaptureStatus(
                targets, self._saving, self._saved, self._problem, dict(self._rates)
            )

    def flight_status(self) -> FlightStatus | None:
        """None with no drone."""
        return None

    def command(self, name: str) -> None:
        """`takeoff`, `land` or `emergency`."""
        raise InputError("there is no drone")

    def operate(self, sticks: Motion | None = None, hold: bool = False) -> None:
        """The heartbeat of a drone's operator."""

    def tracked(self) -> Detections:
        """The objects that are in view. A track id is the box's place in drawing order, from 1."""
        targets = self.status().targets
        found = Detections.of([(state.box, 1, name) for name, state in targets])
        found = replace(found, track_ids=np.arange(1, len(targets) + 1))
        return found[np.array([state.status == "tracking" for _, state in targets], bool)]

    def close(self) -> None:
        self.stop_saving()
        self._writer.close()

    def _save(self, frozen: FrozenFrame, objects: list[TrackAnnotation]) -> None:
        self._sampler.taken(frozen)
        written = self._writer.write(frozen, next(self._filters), objects)
        written.add_done_callback(self._note_written)

    def _note_written(self, written: Future[None]) -> None:
        with self._lock:
            if written.cancelled():
                self._dropped += 1
                self._problem = f"the disk is too slow: {self._dropped} samples were not saved"
                return
            if isinstance(error := written.exception(), Exception):
                self._saving, self._problem = (
                    False,
                    f"could not save to {self.root}: {cause(error)}",
                )
                return
            self._saved += 1


class LiveSession(CaptureSession):
    def __init__(self, root: Path, interval: float, rates: dict[str, float]) -> None:
        super().__init__(root, LiveSampler(interval), rates, BackgroundWriter(root), FrameBuffer())


def _unboxed(target: Target, number: int) -> TrackAnnotation:
    return target.annotation(number).model_copy(update={"status": "lost", "dropped": "lost"})
