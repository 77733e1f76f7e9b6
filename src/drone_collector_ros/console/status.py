"""A session's state, as the page wants it."""

from __future__ import annotations

from typing import Any

from drone_collector_ros.flight.patterns import PATTERNS
from drone_collector_ros.session.capture import CaptureSession


def page_status(session: CaptureSession, trouble: str) -> dict[str, Any]:
    """`trouble` is the camera's."""
    capture, newest = session.status(), session.buffer and session.buffer.newest
    status = {
        "mode": session.mode,
        "size": newest and newest.size,
        "targets": [
            {"name": name, "box": state.box.tolist(), "status": state.status}
            for name, state in capture.targets
        ],
        "saving": capture.saving,
        "saved": capture.saved,
        "problem": capture.problem or trouble,
        "rates": capture.rates,
    }
    flight = session.flight_status()
    if not flight:
        return status
    return status | {
        "state": flight.state.value,
        "reason": flight.reason,
        "blockers": flight.blockers,
        "complaint": flight.complaint,
        "battery": flight.telemetry and flight.telemetry.battery,
        "height": flight.telemetry and flight.telemetry.height,
        "blind": [name for name, pattern in PATTERNS.items() if pattern.blind],
    }
