"""What the pilot knows, and what it can ask of the drone."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from drone_collector_ros.flight import limits

NEVER = -math.inf
ON_GROUND = 0.15  # metres: a landed Tello's range finder reads 0.1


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
    clearance: float = 0.0
    """Above whatever is below."""
    yaw: float = 0.0
    battery: int = 0
    heat: int = 0

    @property
    def landed(self) -> bool:
        return self.clearance < ON_GROUND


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
    trouble: str = ""
    """Anything else that forbids takeoff."""
