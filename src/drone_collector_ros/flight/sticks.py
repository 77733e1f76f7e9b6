"""From a wanted speed to stick positions, by the speed that the drone reports."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from drone_collector_ros.flight import limits
from drone_collector_ros.flight.state import Motion

Sticks = tuple[int, int, int, int]
"""Right, forward, up and clockwise, from -100 to 100."""

FULL_TURN = 100.0  # degrees a second; the patterns correct any error by the picture
STEP = 0.1  # m/s: of the reported speed, in each axis
LAG = 0.45  # seconds for the speed to follow the stick
SCALES = np.geomspace(*limits.FULL_STICK_SPEEDS, 64)
"""The speeds of full stick that are weighed against each other."""
ROUNDINGS = np.array([[0.0], [0.5]])  # steps added before cutting: which a Tello does is unknown
STEADY = 0.3  # of the stick: how near to it the lagging speed must be to be compared
NOISE, RELATIVE_NOISE = 0.01, 0.08  # of a predicted speed: m/s, and a share of it
EVIDENCE_RATE, MEMORY_SECONDS = 4.0, 20.0  # independent readings a second; how long each counts
OUTLIER = 0.02  # the least likelihood of a reading
OVERSHOOT = 1.15  # of the speed cap, allowed if the drone is as fast as it may still be
MAX_BLIND_STICK = 0.3  # until a speed has been reported, since the sensor may be dead


class SpeedScale:
    """Learns the speed of full stick, along the floor or vertically, as a histogram filter.

    The reported speed is too coarse to steer by, but each reading rules some scales out.
    """

    def __init__(self, axes: int) -> None:
        self._log_odds = np.zeros((len(ROUNDINGS), len(SCALES)))
        self._stick, self._lagging, self._has_moved = np.zeros(axes), np.zeros(axes), False

    def quantile(self, share: float) -> float:
        odds = np.exp(self._log_odds - self._log_odds.max()).sum(0).cumsum()
        return float(SCALES[np.searchsorted(odds, share * odds[-1])])

    def sticks(self, wanted: np.ndarray, reported: np.ndarray | None, seconds: float) -> np.ndarray:
        """Whole percents. `reported` is the velocity, or None if that cannot be trusted now."""
        self._lagging += (self._stick - self._lagging) * (1 - math.exp(-seconds / LAG))
        if reported is not None and math.dist(self._stick, self._lagging) < STEADY * math.hypot(
            *self._stick
        ):
            self._learn(np.abs(reported), seconds)
        if speed := math.hypot(*wanted):
            safe = OVERSHOOT * limits.MAX_SPEED / self.quantile(0.99)
            stick = min(speed / self.quantile(0.5), safe, 1 if self._has_moved else MAX_BLIND_STICK)
            wanted = wanted * stick / speed
        self._stick = np.round(100 * wanted) / 100
        return np.round(100 * wanted)

    def _learn(self, reported: np.ndarray, seconds: float) -> None:
        stick, moving = math.hypot(*self._lagging), bool(reported.any())
        if self._has_moved and not moving and stick * self.quantile(0.5) > 2 * STEP:
            return  # It is held by something, or has lost sight of the floor.
        self._has_moved |= moving
        low, high = (
            np.linalg.norm(
                np.maximum(reported + (end - ROUNDINGS) * STEP, 0), axis=1, keepdims=True
            )
            for end in (0, 1)
        )
        predicted = SCALES * stick
        miss = (predicted - predicted.clip(low, high)) / (NOISE + RELATIVE_NOISE * predicted)
        self._log_odds *= math.exp(-seconds / MEMORY_SECONDS)
        self._log_odds += EVIDENCE_RATE * seconds * np.log(np.exp(-(miss**2) / 2) + OUTLIER)


class StickScaler:
    def __init__(self) -> None:
        self.along, self._vertical = SpeedScale(2), SpeedScale(1)

    def sticks(self, motion: Motion, velocity: Sequence[float] | None, seconds: float) -> Sticks:
        reported = (
            (None, None) if velocity is None else (np.array(velocity[:2]), np.array(velocity[2:]))
        )
        right, forward = self.along.sticks(np.array(motion[:2]), reported[0], seconds)
        (up,) = self._vertical.sticks(np.array([motion.up]), reported[1], seconds)
        return int(right), int(forward), int(up), round(100 * motion.turn / FULL_TURN)
