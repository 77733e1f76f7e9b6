"""What the pilot knows, and what it can ask of the drone."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from drone_collector_ros.flight import limits

NEVER = -math.inf


class Motion(NamedTuple):
    """Metres a second, and degrees a second clockwise, in the order of the drone's sticks."""

    right: float = 0.0
    forward: float = 0.0
    up: float = 0.0
    turn: float = 0.0

    @property
    def deliberate(self) -> bool:
        shares = [value / limits.MAX_SPEED for value in self[:3]] + [self.turn / limits.MAX_TURN]
        return all(map(math.isfinite, shares)) and max(map(abs, shares)) > limits.DEAD_ZONE


STILL = Motion()


@dataclass(frozen=True)
class Telemetry:
    height: float = 0.0
    """Above the place of takeoff."""
    clearance: float | None = None
    """Above whatever is below. None if the range finder sees nothing: too far, or too near."""
    yaw: float = 0.0
    battery: int = 0
    heat: int = 0
    motor_seconds: int = 0
    """Since it was switched on."""
    velocity: tuple[float, float, float] = (0, 0, 0)
    """Two components along the floor, and the vertical one, in steps of 0.1 m/s."""

    @property
    def may_descend(self) -> bool:
        return self.clearance is not None and self.clearance > limits.FLOOR


@dataclass(frozen=True)
class TargetObservation:
    """The target in the picture."""

    status: str = "none"
    """The tracker's, or `none`."""
    bearing: float = 0.0
    """Degrees to the right."""
    top: float = 0.0
    bottom: float = 0.0
    width: float = 0.0
    """These three are shares of the picture."""

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def fill(self) -> float:
        return max(self.width, self.height)


@dataclass
class VehicleState:
    """Each `..._at` is when that was last known, on the clock that the pilot is given."""

    telemetry: Telemetry = Telemetry()
    telemetry_at: float = NEVER
    brightness: float = 0.0
    video_at: float = NEVER
    sticks: Motion = STILL
    sticks_at: float = NEVER
    target: TargetObservation = TargetObservation()
    target_at: float = NEVER
    operator_at: float = NEVER
    hold_at: float = NEVER
    free_disk: float = math.inf
    right_stick: float = 0.0
    """As last sent, as a share of its travel."""
    full_stick: float = 1.0
    """A low estimate of its speed along the floor."""
    trouble: str = ""
    """Anything else that forbids takeoff."""
