"""The pilot, flying a Tello on a thread of its own, which nothing else can hold up."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from drone_collector_ros.flight import limits
from drone_collector_ros.flight.pilot import FlightMode, Pilot
from drone_collector_ros.flight.state import NEVER, Motion, VehicleState
from drone_collector_ros.tello.link import Link
from drone_collector_ros.tello.protocol import Address
from drone_collector_ros.tello.watchdog import Watchdog
from roomsight_core.utils.logs import logger

TICK = 0.05  # seconds between stick commands
CALL_SECONDS = 1.0  # between calls to a drone that is silent
LEAVING_SECONDS = 8.0  # to wait for a landing; the watchdog then takes it over


class Drone:
    """Other threads write what they learn into `vehicle`, and ask through `piloting`."""

    def __init__(self, address: Address) -> None:
        self.vehicle = VehicleState()
        self.pilot = Pilot(self.vehicle)
        self.link = Link(address)
        self._watchdog = Watchdog(address.host, address.control_port)
        self._lock, self._wake = threading.Lock(), threading.Event()
        self._called, self._closing, self._fault = NEVER, False, ""
        self._yaw_offset = 0.0
        self._thread = threading.Thread(target=self._run, name="pilot", daemon=True)
        self._thread.start()

    @property
    def heading(self) -> float:
        """Degrees clockwise. A new battery zeroes the drone's own, so it is taken not to have
        been turned meanwhile."""
        return self.vehicle.telemetry.yaw + self._yaw_offset

    @contextmanager
    def piloting(self) -> Iterator[tuple[Pilot, float]]:
        """The pilot and the time, for a request from the operator."""
        with self._lock:
            self.vehicle.operator_at = now = time.monotonic()
            yield self.pilot, now
        self._wake.set()

    def operate(self, sticks: Motion | None = None, hold: bool = False) -> None:
        """The operator's heartbeat. Resting sticks leave alone those of another operator."""
        vehicle, now = self.vehicle, time.monotonic()
        vehicle.operator_at = now
        if sticks is not None:
            vehicle.sticks, vehicle.sticks_at = sticks, now
        vehicle.hold_at = now if hold else vehicle.hold_at

    def fail(self, reason: str) -> None:
        """Land, and stay down."""
        with self._lock:
            self._fault = reason
            self.pilot.land(time.monotonic(), reason)

    def _run(self) -> None:
        while not self._closing:
            self._wake.clear()
            try:
                self._step(time.monotonic())
            except Exception as error:  # If it goes on failing, the unfed watchdog lands the drone.
                if not self._fault:
                    logger.exception("an error in flight control")
                self.fail(f"an error in flight control: {error!r}")
            self._wake.wait(TICK)

    def _step(self, now: float) -> None:
        vehicle = self.vehicle
        with self._lock:
            if telemetry := self.link.telemetry():
                silent = now - vehicle.telemetry_at > limits.STALE["telemetry"][1]
                if silent and not telemetry.motor_seconds:
                    self._yaw_offset = self.heading - telemetry.yaw
                vehicle.telemetry, vehicle.telemetry_at = telemetry, now
            command = self.pilot.step(now)
            watched = self._watchdog.feed(self.pilot.state != FlightMode.GROUNDED)
            if not watched and self.pilot.state != FlightMode.GROUNDED:
                self.pilot.land(now, "the watchdog has ended")
            vehicle.trouble = self._fault or self.link.trouble or ("" if watched else "no watchdog")
            self.link.steer(command.sticks)
            if command.name:
                self.link.send(command.name)
        silent = now - vehicle.telemetry_at > CALL_SECONDS
        if (
            silent or now - vehicle.video_at > CALL_SECONDS
        ) and now - self._called > CALL_SECONDS / 2:
            self.link.send("command" if silent else "streamon")
            self._called = now

    def close(self) -> None:
        try:
            if self.pilot.state != FlightMode.GROUNDED:
                self.fail("roomsight is stopping")
            deadline = time.monotonic() + LEAVING_SECONDS
            while self.pilot.state != FlightMode.GROUNDED and (now := time.monotonic()) < deadline:
                if now - self.vehicle.telemetry_at > limits.STALE["telemetry"][0]:
                    break
                time.sleep(TICK)
        finally:
            self._closing = True
            self._thread.join(1)
            self._watchdog.close()
