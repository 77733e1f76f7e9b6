"""A stand-in for the user, who flies the simulated drone and draws true boxes."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from drone_collector_ros.flight.pilot import FlightMode
from drone_collector_ros.flight.state import Motion
from drone_collector_ros.session.drone import DroneSession
from drone_collector_ros.simulator.server import Simulator
from roomsight_core.types.errors import InputError

BEAT, REPORT_SECONDS, PATIENCE = 0.05, 10.0, 60.0  # seconds
CROSSING_RISE = 0.5  # metres
DISTANCE, RISE = 1.15, 0.17  # metres from an object: along the floor, and above its middle


class Operator:
    def __init__(self, session: DroneSession, simulator: Simulator) -> None:
        self._session, self._simulator, self._pilot = session, simulator, session.drone.pilot

    def wait(self, done: Callable[[], object], sticks: Callable[[], Motion] = Motion) -> None:
        """At the controls, with the key for blind patterns held."""
        deadline = time.monotonic() + PATIENCE
        while not done():
            if time.monotonic() > deadline:
                raise InputError(f"the simulated flight is stuck: {self._session.flight_status()}")
            self._session.operate(sticks(), hold=True)
            time.sleep(BEAT)
        self._session.operate(Motion(), hold=True)

    def pause(self, seconds: float, until: Callable[[], bool] = bool) -> None:
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > end or until())

    def take_off(self) -> None:
        """As a user would, it asks again if the drone did not hear."""
        while self._pilot.state != FlightMode.HOVERING:
            self.wait(lambda: self._pilot.state == FlightMode.GROUNDED)
            self.wait(lambda: not self._pilot.blockers(time.monotonic()))
            self._session.command("takeoff")
            self.wait(lambda: self._pilot.state != FlightMode.TAKING_OFF)

    def face(self, name: str) -> None:
        """Fly to the object's side that looks at the middle of the room."""
        body = self._simulator.body
        middle = body.room.find(name).middle
        outward = middle * [1, 1, 0] / np.linalg.norm(middle[:2])
        goal, yaw = middle - DISTANCE * outward + [0, 0, RISE], np.arctan2(outward[1], outward[0])

        def off() -> np.ndarray:
            turn = (np.degrees(body.yaw - yaw) + 180) % 360 - 180
            way = body.axes @ (goal - body.position)
            # It crosses the room above the objects.
            way[2] += np.clip(np.linalg.norm(way[:2]) - 0.3, 0, CROSSING_RISE)
            return np.append(way, turn)

        self.wait(
            lambda: (np.abs(off()) < [0.07, 0.07, 0.05, 5]).all(), lambda: Motion(*off() * 1.3)
        )
        self.pause(1 + self._simulator.faults.video_delay)

    def draw(self, name: str) -> None:
        asked = time.time()

        def has_new_picture() -> bool:
            with suppress(InputError):
                return self._session.freeze().frame.seconds > asked
            return False

        self.wait(has_new_picture)
        frozen = self._session.freeze()
        truth = self._simulator.truth_at(frozen.frame.seconds)
        self._session.draw(frozen, truth.boxes[truth.names.index(name)].astype(float), name)

    def fly(self, pattern: str, report: Callable[[], None] = lambda: None) -> str:
        """Returns why the pattern ended. `report` is called now and then."""
        self._session.operate(hold=True)
        self._session.start(pattern, clearance=True)
        while self._pilot.state == FlightMode.PATTERN:
            self.pause(REPORT_SECONDS, lambda: self._pilot.state != FlightMode.PATTERN)
            report()
        return self._pilot.reason

    def land(self) -> None:
        self._session.command("land")
        self.wait(lambda: self._pilot.state == FlightMode.GROUNDED)
