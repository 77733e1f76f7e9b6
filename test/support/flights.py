"""The pilot and the simulated drone's body, joined with no sockets and in time of their own."""

import numpy as np

from drone_collector_ros.flight.pilot import FlightMode, Pilot
from drone_collector_ros.flight.state import TargetObservation, VehicleState
from drone_collector_ros.simulator.body import Body
from drone_collector_ros.simulator.faults import Faults
from drone_collector_ros.simulator.studio import studio
from drone_collector_ros.tello.protocol import parse_state

TICK = 0.05
ROOM = studio()


class Flight:
    def __init__(self, seed=0, traits=None, **faults):
        self.faults = Faults(**faults)
        self.body, self.known = Body(ROOM, self.faults, seed, traits), VehicleState(brightness=100)
        self.pilot, self.now, self.sent = Pilot(self.known), 0.0, []
        self.operator, self.hold, self.sticks = True, True, None
        self.target, self.status, self._aims = None, "tracking", []
        self.body.hear("command")
        self.run(0.2)

    @property
    def state(self):
        return self.pilot.state

    def hover(self, name=None, distance=1.15):
        """Take off; and then be in front of an object, with its box drawn."""
        self.pilot.takeoff(self.now)
        self.run(8, lambda: self.state == FlightMode.HOVERING)
        assert self.state == FlightMode.HOVERING
        if name:
            self.target = ROOM.find(name)
            outward = self.target.middle * [1, 1, 0] / np.linalg.norm(self.target.middle[:2])
            self.body.position = self.target.middle - distance * outward + [0, 0, 0.15]
            self.body.yaw = np.arctan2(outward[1], outward[0])
            self.run(1.5)
        return self

    def aim(self):
        camera, frames = self.body.camera(), self.target.frames()
        places = np.vstack([self.target.middle, frames[:, 0], frames.sum(1)])
        (x, _, z), *optical = (places - camera.position) @ camera.rotation.T
        points = optical @ camera.intrinsics.matrix.T
        corners = points[:, :2] / points[:, 2:] / camera.intrinsics.size
        (left, top), (right, bottom) = corners.min(0), corners.max(0)
        return TargetObservation(
            self.status, np.degrees(np.arctan2(x, z)), top, bottom, right - left
        )

    def run(self, seconds, until=lambda: False):
        for _ in range(round(seconds / TICK)):
            self._inform()
            order = self.pilot.step(self.now)
            self.sent.append(order)
            if not self.faults.deaf:
                self.body.hear("rc {} {} {} {}".format(*order.sticks))
                self.body.hear(order.name or "command")
            self.body.step(TICK)
            self.now += TICK
            if until():
                return

    def _inform(self):
        known, state = self.known, self.body.state()
        if not self.faults.no_state and round(self.now / TICK) % 2 == 0:
            known.telemetry, known.telemetry_at = parse_state(state), self.now
        if not self.faults.no_video:
            known.video_at = self.now
            if self.target:
                self._aims = [*self._aims[-round(self.faults.video_delay / TICK) :], self.aim()]
                known.target, known.target_at = self._aims[0], self.now
        if self.operator:
            known.operator_at = self.now
            known.hold_at = self.now if self.hold else known.hold_at
            if self.sticks is not None:
                known.sticks, known.sticks_at = self.sticks, self.now
