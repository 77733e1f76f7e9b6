"""A whole collecting flight in the simulator, with no user."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

import cv2

from drone_collector_ros.session.drone import DroneSession
from drone_collector_ros.session.samplers import INTERVAL
from drone_collector_ros.simulator.operator import Operator
from drone_collector_ros.simulator.server import Simulator
from drone_collector_ros.store.filter_rates import DEFAULT_RATES
from roomsight_core.utils.logs import logger


def fly_round(dataset: Path, names: list[str], pattern: str) -> None:
    """For a process of its own: djitellopy's sockets and threads last as long as the process."""
    cv2.setNumThreads(1)
    with (
        closing(Simulator()) as simulator,
        closing(DroneSession(dataset, INTERVAL, DEFAULT_RATES, simulator.address)) as session,
    ):
        operator = Operator(session, simulator)
        operator.take_off()
        for name in names:
            logger.info(f"Drawing a box on the {name}, and flying the {pattern} pattern.")
            operator.face(name)
            operator.draw(name)
            reason = operator.fly(
                pattern, lambda: logger.info(f"Flying: {session.status().saved} samples so far.")
            )
            logger.info(f"Hovering: {reason}.")
        operator.land()
