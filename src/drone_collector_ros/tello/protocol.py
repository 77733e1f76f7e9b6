"""Facts of the Tello that the link and the simulator share."""

from __future__ import annotations

import ipaddress
from dataclasses import dataclass

import numpy as np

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
FULL_STICK = np.array([1.0, 1.0, 1.0, 100.0])
"""What `rc` 100 is taken to give: metres a second, and degrees a second."""
OUT_OF_RANGE = 6553  # the range finder's reading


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
