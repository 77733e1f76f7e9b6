"""How long to fit."""

from __future__ import annotations

import math
from dataclasses import dataclass

from roomsight_core.types.errors import InputError, argument


@dataclass(frozen=True)
class Budget:
    """Whichever of the two runs out first."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        for name, value in (("minutes", self.minutes), ("steps", self.steps)):
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{argument(name)} must be above 0, not {value}")

    def or_steps(self, steps: int) -> Budget:
        """Those steps, if neither was given."""
        return self if self.minutes or self.steps else Budget(steps=steps)

    def progress(self, step: int, seconds: float) -> float:
        return max(step / (self.steps or math.inf), seconds / 60 / (self.minutes or math.inf))
