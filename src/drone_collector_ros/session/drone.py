"""A station whose camera is a drone: the tracker steers it, and the pilot governs the saving."""

from __future__ import annotations

import math
import shutil
import time
import traceback
from contextlib import ExitStack
from typing import Any

import numpy as np

from drone_collector_ros.flight.patterns import PATTERNS
from drone_collector_ros.flight.pilot import FlightMode
from drone_collector_ros.flight.state import Motion, TargetObservation
from drone_collector_ros.session.capture import CaptureSession, FrozenFrame
from drone_collector_ros.session.station import BY_HAND, Station
from drone_collector_ros.tello.drone import Drone
from drone_collector_ros.tello.protocol import CAMERA, Address
from drone_collector_ros.tello.video import Video
from roomsight_core.streaming.latest_frame import LatestFrameWorker
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame


class DroneSession(Station):
    mode = "drone"

    def __init__(self, capture: CaptureSession, address: Address) -> None:
        super().__init__(capture)
        self._pattern = BY_HAND
        with ExitStack() as opened:
            opened.callback(capture.close)
            worker = LatestFrameWorker(self._see)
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
        self.capture.saving, self.drone.link.complaint = False, ""

    def _see(self, item: tuple[Any, bool, float]) -> None:
        picture, clean, arrival = item
        vehicle, capture = self.drone.vehicle, self.capture
        try:
            rgb = picture.to_ndarray(format="rgb24")
            camera = CAMERA.resized(picture.width, picture.height)
            frame = Frame(rgb, camera=camera, seconds=time.time() - (time.monotonic() - arrival))
            state = self.drone.pilot.state
            if state == FlightMode.LANDING or (
                self._pattern != BY_HAND and state != FlightMode.PATTERN
            ):
                capture.saving = False
            capture.see(frame, clean, self.drone.heading)
            self._observe_target(arrival)
            vehicle.brightness, vehicle.video_at = float(rgb[::16, ::16].mean()), arrival
            if self.watch:
                self.watch(frame)
            if capture.recent[-1].index % 30 == 0:
                vehicle.free_disk = _free_disk(capture)
        except Exception as error:  # The drone must not fly on by a tracker that has stopped.
            if not vehicle.trouble:
                traceback.print_exc()
            self.drone.fail(f"an error in the video: {cause(error)}")

    def _observe_target(self, arrival: float) -> None:
        """At the first box. If that is lost, saving stops too, until the user starts again."""
        vehicle, targets = self.drone.vehicle, self.capture.targets
        if not targets:
            vehicle.target = TargetObservation()
            return
        seen = targets[0].tracker.state
        left, top, right, bottom = seen.box / (self.capture.recent[-1].size * 2)
        bearing = math.degrees(
            math.atan(CAMERA.unproject(np.array([left + right, top + bottom]) / 2 * CAMERA.size)[0])
        )
        vehicle.target = TargetObservation(seen.status, bearing, top, bottom, right - left)
        vehicle.target_at = arrival if seen.fresh else vehicle.target_at
        if seen.status != "tracking":
            self.capture.saving = False

    def operate(self, sticks: Motion | None = None, hold: bool = False) -> None:
        self.drone.operate(sticks, hold)

    def draw(self, held: FrozenFrame, box: np.ndarray, name: str, add: bool = False) -> None:
        self.stop()
        super().draw(held, box, name, add)
        self._observe_target(self.drone.vehicle.video_at)

    def start(self, pattern: str = BY_HAND, clearance: bool = False) -> None:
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

    def status(self) -> dict[str, Any]:
        pilot, vehicle, now = self.drone.pilot, self.drone.vehicle, time.monotonic()
        heard = vehicle.telemetry_at > now - 2
        return super().status() | {
            "state": pilot.state.value,
            "reason": pilot.reason,
            "blockers": pilot.blockers(now) if pilot.state == FlightMode.GROUNDED else [],
            "complaint": self.drone.link.complaint,
            "battery": vehicle.telemetry.battery if heard else None,
            "height": vehicle.telemetry.height if heard else None,
            "blind": [name for name, pattern in PATTERNS.items() if pattern.blind],
        }

    def close(self) -> None:
        self.capture.saving = False
        self._opened.close()


def _free_disk(capture: CaptureSession) -> int:
    try:
        return shutil.disk_usage(capture.root).free
    except OSError:
        return 0
