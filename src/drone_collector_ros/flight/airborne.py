"""Whether the drone is flying. No one reading tells."""

from __future__ import annotations

from drone_collector_ros.flight.state import NEVER, Telemetry

MOTORS_STOPPED = 1.6  # seconds without a tick of the motors' clock, which counts whole seconds
OFF_THE_GROUND = 0.2  # metres


class AirborneDetector:
    """On the ground a Tello's range finder reads either its minimum or "nothing seen", as it may
    in the air, and its height is not zero after landing on a table. Its motors' clock runs only in
    flight, so that decides; height and range cover the first second, and a clock that never runs.
    """

    def __init__(self) -> None:
        self._motor_seconds: int | None = None
        self._ticked_at = NEVER

    def update(self, telemetry: Telemetry, now: float) -> bool:
        if self._motor_seconds is not None and telemetry.motor_seconds > self._motor_seconds:
            self._ticked_at = now
        self._motor_seconds = telemetry.motor_seconds
        if now - self._ticked_at < MOTORS_STOPPED:
            return True
        if telemetry.height < OFF_THE_GROUND:
            return False
        return telemetry.motor_seconds == 0 or (telemetry.clearance or 0) > OFF_THE_GROUND
