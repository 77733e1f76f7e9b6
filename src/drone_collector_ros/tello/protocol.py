"""Facts of the Tello that the link and the simulator share."""

from __future__ import annotations

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from drone_collector_ros.flight.state import Telemetry
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.errors import InputError

WIDTH, HEIGHT = 960, 720
CAMERA = PinholeCamera(
    np.array([[921.17, 0, 459.90], [0, 919.02, 351.24], [0, 0, 1]]),
    WIDTH,
    HEIGHT,
    (-0.0335, 0.1052, 0.0013, -0.0066, 0.0),
)
"""A published calibration."""
DATAGRAM = 1460  # bytes of video in each but a frame's last
OUT_OF_RANGE, MIN_READING = (
    6553,
    10,
)  # the range finder's readings: nothing seen; something too near
MIN_RANGE = 30  # centimetres


def parse_state(state: Mapping[str, Any]) -> Telemetry | None:
    """From a state packet's fields; None if it is not whole. Its speeds are in dm/s."""
    try:
        clearance = None if state["tof"] >= OUT_OF_RANGE else state["tof"] / 100
        velocity = state["vgx"] / 10, state["vgy"] / 10, state["vgz"] / 10
        return Telemetry(
            state["h"] / 100,
            clearance,
            state["yaw"],
            state["bat"],
            state["temph"],
            state["time"],
            velocity,
        )
    except KeyError:
        return None


@dataclass(frozen=True)
class Address:
    """The drone's host and port, and this machine's ports for its state and video."""

    host: str
    control_port: int = 8889
    state_port: int = 8890
    video_port: int = 11111

    @property
    def local(self) -> bool:
        try:
            return ipaddress.IPv4Address(self.host).is_loopback
        except ValueError as error:
            raise InputError(
                f"the drone's host must be an IPv4 address, not {self.host!r}"
            ) from error
