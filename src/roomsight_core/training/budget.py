"""How long to fit."""

from __future__ import annotations

import math
from dataclasses import dataclass

from roomsight_core.types.errors import InputError, argument

DEFAULT_MINUTES = 5.0


@dataclass(frozen=True)
class Budget:
    """Whichever of the two runs out first."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        for name, value in (("minutes", self.minutes), ("steps", self.steps)):
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{argument(name)} must be above 0, not {value}")
        if self.minutes is None and self.steps is None:
            object.__setattr__(self, "minutes", DEFAULT_MINUTES)

    def progress(self, step: int, seconds: float) -> float:
        return max(step / (self.steps or math.inf), seconds / 60 / (self.minutes or math.inf))
