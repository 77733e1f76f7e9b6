"""Flight patterns around a tracked object, each a generator of one motion a tick.

The picture is up to a second old, so every gain is low, and the turn that circling needs is
predicted and not left to feedback.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from drone_collector_ros.flight.state import Motion, VehicleState

SIDEWAYS, SLOW = 0.25, 0.12  # metres a second
ACCELERATION = 0.15  # metres a second, each second
TURN_GAIN, RANGE_GAIN, LEVEL_GAIN, CURVE_GAIN = 0.6, 0.25, 0.25, 0.5  # low, for the video's delay
USUAL_RADIUS, RADII = 1.2, (0.4, 5.0)  # metres: an orbit's first guess, and its range
OFF_CENTRE = 20  # degrees at which flying sideways has slowed to a stop
ARC_DEGREES, ARC_REACH = 25, 0.5  # each way, whichever comes first
APPROACH_GROWTH, APPROACH_FILL, APPROACH_REACH = 1.4, 0.45, 1.0  # times; of the picture; metres
RETREAT_GROWTH, RETREAT_REACH = 0.6, 1.0  # times; metres
SWEEP_REACH, SWEEP_MARGIN = 0.35, 0.12  # metres; and of the picture, kept above and below the box
MAX_CLOSING = 0.6  # metres that keeping its distance may take it forward
SOUND_GROWTH = (0.5, 1.7)  # beyond these, the box has left the object
SETTLING, STRETCH, WIDEST = 0.15, 0.45, 2.5  # metres; the last is an orbit's radius
STRAIGHTER = 0.55  # of the usual turn a metre: less means that the orbit has lost its centre
PARTS = 3  # of a stretch: it is checked after each
LEG_TIMEOUT = 10.0  # seconds

Motions = Iterator[Motion]


class VisualServo:
    """Keeps the object in the middle of the picture, and reckons how far the drone has gone."""

    def __init__(self, vehicle: VehicleState) -> None:
        self.vehicle, self.seconds, self._tick = vehicle, 0.0, 0.0
        self._yaw, self._first_height = vehicle.telemetry.yaw, vehicle.target.height
        self._curve, self._speed = math.degrees(1 / USUAL_RADIUS), 0.0
        self._curves: list[float] = []
        self._marks: list[tuple[float, float]] = []
        self._pushed, self._off_circle = 0.0, False
        self.turned = 0.0
        self.travelled = np.zeros(3)
        """Right, forward and up, as commanded."""

    def advance(self, seconds: float) -> None:
        self._tick, self.seconds, yaw = seconds, self.seconds + seconds, self.vehicle.telemetry.yaw
        self.turned, self._yaw = self.turned + (yaw - self._yaw + 180) % 360 - 180, yaw

    @property
    def diverged(self) -> bool:
        """Whether the flight is not what the drawn object would give: the tracker may have slid
        onto a wall, and cannot always know it."""
        return not SOUND_GROWTH[0] < self.growth < SOUND_GROWTH[1] or self._off_circle

    def check_circle(self) -> None:
        """Each stretch flown sideways must take it about as far round as the others did.

        Stretches are compared in seconds of full stick, whose speed is still being learnt.
        """
        self._pushed += self.vehicle.right_stick * self._tick
        around, scale = -self.turned - self.vehicle.target.bearing, self.vehicle.full_stick
        if self._pushed * scale < SETTLING or (
            self._marks and (self._pushed - self._marks[-1][0]) * scale < STRETCH / PARTS
        ):
            return
        self._marks.append((self._pushed, around))
        if len(self._marks) > PARTS:
            pushed, turned = np.subtract(self._marks[-1], self._marks[-1 - PARTS])
            usual = np.median(self._curves or [0])
            self._off_circle = turned / pushed < max(
                STRAIGHTER * usual, math.degrees(scale / WIDEST)
            )
            self._curves.append(turned / pushed)

    @property
    def growth(self) -> float:
        """Of the box's height, which a turning object changes less than its width."""
        return self.vehicle.target.height / self._first_height

    def fly(self, right: float = 0, forward: float | None = None, up: float = 0) -> Motion:
        """With no `forward`, it keeps its distance."""
        bearing = self.vehicle.target.bearing
        wanted = right * max(0, 1 - (bearing / OFF_CENTRE) ** 2)
        most = ACCELERATION * self._tick
        self._speed += np.clip(wanted - self._speed, -most, most)
        curve = self._curve - CURVE_GAIN * bearing * self._speed / SIDEWAYS * self._tick
        self._curve = np.clip(curve, *np.degrees(1 / np.array(RADII[::-1])))
        if forward is None:
            forward = np.clip(-RANGE_GAIN * math.log(self.growth), -SLOW / 2, SLOW / 2)
            # A box that shrinks by mistake must not draw the drone in without end.
            forward = min(forward, 0) if self.travelled[1] > MAX_CLOSING else forward
        motion = Motion(self._speed, forward, up, TURN_GAIN * bearing - self._curve * self._speed)
        self.travelled += np.array(motion[:3]) * self._tick
        return motion

    def leg(self, going: Callable[[], bool], *velocity: float) -> Motions:
        deadline = self.seconds + LEG_TIMEOUT
        while going() and self.seconds < deadline:
            yield self.fly(*velocity)


def arc(servo: VisualServo) -> Motions:
    """To each side and back: it never gets much nearer to a wall behind the object."""

    def short_of(side: int) -> bool:
        return -side * servo.turned < ARC_DEGREES and side * servo.travelled[0] < ARC_REACH

    yield from servo.leg(lambda: short_of(1), SIDEWAYS * 0.7)
    yield from servo.leg(lambda: short_of(-1), -SIDEWAYS * 0.7)
    yield from servo.leg(lambda: servo.travelled[0] < 0, SIDEWAYS * 0.7)


def approach(servo: VisualServo) -> Motions:
    """It comes level with the object on the way, which would otherwise leave the picture."""

    def far() -> bool:
        near = servo.growth > APPROACH_GROWTH or servo.vehicle.target.fill > APPROACH_FILL
        return not near and servo.travelled[1] < APPROACH_REACH and servo.seconds < LEG_TIMEOUT

    while far():
        below = (servo.vehicle.target.top + servo.vehicle.target.bottom) / 2 - 0.5
        yield servo.fly(0, SLOW, np.clip(-LEVEL_GAIN * below, -SLOW, SLOW))


def retreat(servo: VisualServo) -> Motions:
    yield from servo.leg(
        lambda: servo.growth > RETREAT_GROWTH and -servo.travelled[1] < RETREAT_REACH, 0, -SLOW
    )


def sweep(servo: VisualServo) -> Motions:
    """Up, down and back. The camera cannot tilt, so the object's place in the picture limits it."""

    def short_of(side: int) -> bool:
        return side * servo.travelled[2] < SWEEP_REACH and _framed(servo, side)

    start = servo.vehicle.telemetry.height
    yield from servo.leg(lambda: short_of(1), 0, 0, SLOW)
    yield from servo.leg(lambda: short_of(-1) and servo.vehicle.telemetry.may_descend, 0, 0, -SLOW)
    yield from servo.leg(lambda: servo.vehicle.telemetry.height < start, 0, 0, SLOW)


def _framed(servo: VisualServo, side: int) -> bool:
    """Whether there is room in the picture for the drone to go up (1) or down (-1)."""
    target = servo.vehicle.target
    return (1 - target.bottom if side > 0 else target.top) > SWEEP_MARGIN


def orbit(servo: VisualServo) -> Motions:
    while -servo.turned < 360:
        servo.check_circle()
        yield servo.fly(SIDEWAYS)


@dataclass(frozen=True)
class Pattern:
    motions: Callable[[VisualServo], Motions]
    blind: bool = False
    """It flies where the camera has not looked, so it needs clearance and a held key."""


PATTERNS = {
    "arc": Pattern(arc),
    "approach": Pattern(approach),
    "sweep": Pattern(sweep),
    "orbit": Pattern(orbit, blind=True),
    "retreat": Pattern(retreat, blind=True),
}
