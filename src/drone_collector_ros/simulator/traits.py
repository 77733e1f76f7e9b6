"""What nobody has measured of a real Tello, and so differs between simulated ones."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from drone_collector_ros.flight.limits import FULL_STICK_SPEEDS
from drone_collector_ros.tello.protocol import MIN_READING, OUT_OF_RANGE


@dataclass(frozen=True)
class Traits:
    full_stick: tuple[float, float, float]
    """Along the floor and upward in metres a second, and turning in degrees a second."""
    lag: float
    """Seconds for the speed along the floor to follow the stick."""
    ground_reading: int
    """The range finder's on the ground. Recordings of real drones show both 10 and 6553."""
    near_reading: int
    """The range finder's in the air, under its minimum of 30 cm."""
    hover_height: float
    rounds_speed: bool
    """Whether reported speeds are rounded, or cut towards zero."""

    @classmethod
    def drawn(cls, seed: int) -> Traits:
        rng = np.random.default_rng([seed, 1])
        along, upward = np.exp(
            rng.uniform(np.log(FULL_STICK_SPEEDS[0]), np.log(FULL_STICK_SPEEDS[1]), 2)
        ).tolist()
        ground, near = rng.choice([MIN_READING, OUT_OF_RANGE], 2).tolist()
        return cls(
            (along, upward, rng.uniform(80, 120)),
            rng.uniform(0.3, 0.6),
            ground,
            near,
            rng.uniform(0.8, 0.9),
            bool(rng.integers(2)),
        )
