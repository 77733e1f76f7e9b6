"""A capture whose camera is a drone: the tracker steers it, and the pilot governs the saving."""

from __future__ import annotations

import itertools
import math
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from drone_collector_ros.flight.pilot import FlightMode
from drone_collector_ros.flight.state import Motion, TargetObservation
from drone_collector_ros.session.capture import BY_HAND, LiveSession
from drone_collector_ros.session.frame_buffer import FrozenFrame
from drone_collector_ros.session.status import FlightStatus
from drone_collector_ros.tello.drone import Drone
from drone_collector_ros.tello.protocol import CAMERA, Address
from drone_collector_ros.tello.video import Video
from roomsight_core.streaming.latest_frame import LatestFrameWorker
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame
from roomsight_core.utils.logs import logger

HEARD_SECONDS = 2.0  # older telemetry is not shown
DISK_CHECK_FRAMES = 30


class DroneSession(LiveSession):
    mode = "drone"

    def __init__(
        self, root: Path, interval: float, rates: dict[str, float], address: Address
    ) -> None:
        super().__init__(root, interval, rates)
        self._pattern, self._frames = BY_HAND, itertools.count()
        self.watch: Callable[[Frame], object] = id
        """Gets each frame, after the tracker."""
        with ExitStack() as opened:
            opened.callback(super().close)
            worker = LatestFrameWorker(self._see_picture)
            opened.callback(worker.stop)
            self.drone = Drone(address)
            try:
                video = Video(
                    address, lambda picture, clean: worker.offer((picture, clean, time.monotonic()))
                )
                opened.callback(video.close)
            finally:
                opened.callback(self.drone.close)  # last in, so it lands before anything closes
            self._opened = opened.pop_all()

    def command(self, name: str) -> None:
        with self.drone.piloting() as (pilot, now):
            getattr(pilot, name)(now)
        self.drone.link.complaint = ""
        self.stop_saving()

    def operate(self, sticks: Motion | None = None, hold: bool = False) -> None:
        self.drone.operate(sticks, hold)

    def _see_picture(self, item: tuple[Any, bool, float]) -> None:
        picture, clean, arrival = item
        vehicle = self.drone.vehicle
        try:
            rgb = picture.to_ndarray(format="rgb24")
            camera = CAMERA.resized(picture.width, picture.height)
            frame = Frame(rgb, camera=camera, seconds=time.time() - (time.monotonic() - arrival))
            with self._lock:
                state = self.drone.pilot.state
                if state == FlightMode.LANDING or (
                    self._pattern != BY_HAND and state != FlightMode.PATTERN
                ):
                    self.stop_saving()
                self.see(frame, clean, self.drone.heading)
                self._observe_target(frame, arrival)
            vehicle.brightness, vehicle.video_at = float(rgb[::16, ::16].mean()), arrival
            self.watch(frame)
            if next(self._frames) % DISK_CHECK_FRAMES == 0:
                vehicle.free_disk = _free_disk(self.root)
        except Exception as error:  # The drone must not fly on by a tracker that has stopped.
            if not vehicle.trouble:
                logger.exception("an error in the video")
            self.drone.fail(f"an error in the video: {cause(error)}")

    def _observe_target(self, frame: Frame, arrival: float) -> None:
        """The first box steers. If it is lost, saving stops too, until the user starts again."""
        vehicle, targets = self.drone.vehicle, self.status().targets
        if not targets:
            vehicle.target = TargetObservation()
            return
        _, seen = targets[0]
        left, top, right, bottom = seen.box / (frame.size * 2)
        rightward, _ = CAMERA.unproject(np.array([left + right, top + bottom]) / 2 * CAMERA.size)
        bearing = math.degrees(math.atan(rightward))
        vehicle.target = TargetObservation(seen.status, bearing, top, bottom, right - left)
        vehicle.target_at = arrival if seen.fresh else vehicle.target_at
        if seen.status != "tracking":
            self.stop_saving()

    def draw(self, frozen: FrozenFrame, box: np.ndarray, name: str, add: bool = False) -> None:
        self.stop()
        super().draw(frozen, box, name, add)
        self._observe_target(frozen.frame, self.drone.vehicle.video_at)

    def start(self, pattern: str = BY_HAND, clearance: bool = False) -> None:
        with self._lock:
            if pattern != BY_HAND:
                with self.drone.piloting() as (pilot, now):
                    pilot.start(now, pattern, clearance)
            elif (status := self.drone.vehicle.target.status) in ("lost", "ambiguous"):
                raise InputError(f"the target is {status}")
            self._pattern = pattern
            super().start()

    def stop(self) -> None:
        with self.drone.piloting() as (pilot, now):
            pilot.stop(now)
        super().stop()

    def flight_status(self) -> FlightStatus:
        pilot, vehicle, now = self.drone.pilot, self.drone.vehicle, time.monotonic()
        return FlightStatus(
            pilot.state,
            pilot.reason,
            pilot.blockers(now) if pilot.state == FlightMode.GROUNDED else [],
            self.drone.link.complaint,
            vehicle.telemetry if now - vehicle.telemetry_at < HEARD_SECONDS else None,
        )

    def close(self) -> None:
        self.stop_saving()
        self._opened.close()


def _free_disk(root: Path) -> int:
    try:
        return shutil.disk_usage(root).free
    except OSError:
        return 0
