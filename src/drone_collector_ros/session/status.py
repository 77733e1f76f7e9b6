"""What a session says of itself."""

from __future__ import annotations

from dataclasses import dataclass

from drone_collector_ros.flight.pilot import FlightMode
from drone_collector_ros.flight.state import Telemetry
from drone_collector_ros.tracking.tracker import TrackState


@dataclass(frozen=True)
class CaptureStatus:
    targets: list[tuple[str, TrackState]]
    saving: bool
    saved: int
    problem: str
    rates: dict[str, float]


@dataclass(frozen=True)
class FlightStatus:
    state: FlightMode
    reason: str
    blockers: list[str]
    """What forbids takeoff, while it is on the ground."""
    complaint: str
    """The drone's last error."""
    telemetry: Telemetry | None
