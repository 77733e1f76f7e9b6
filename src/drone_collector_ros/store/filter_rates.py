"""Which of the paper's filters each fresh frame is given (section IV-C)."""

from __future__ import annotations

import math
from collections.abc import Iterator

from roomsight_core.types.errors import InputError

FILTERS = ("brightness", "contrast", "rotation", "flip", "shadow", "background", "colour")
NONE = "none"
DEFAULT_RATES = {**dict.fromkeys(FILTERS, 1.0), NONE: 0.0}
MAX_RATE = 100  # rates are relative, so no more is needed


def checked_rates(changes: dict[str, float]) -> dict[str, float]:
    """The default rates, with these changes."""
    for name, rate in changes.items():
        if name not in DEFAULT_RATES:
            choices = ", ".join(DEFAULT_RATES)
            raise InputError(f"there is no filter {name!r}; the choices are {choices}")
        if not 0 <= rate <= MAX_RATE:
            raise InputError(f"the rate of {name} must be from 0 to {MAX_RATE}")
    return DEFAULT_RATES | changes


def parse_rates(text: str | None) -> dict[str, float]:
    """`flip=0,rotation=2` changes those rates; `flip,shadow` or `none` uses only what it names."""
    changes = {}
    items = [item.partition("=") for item in (text or "").lower().split(",") if item.strip()]
    for name, _, value in items:
        try:
            rate = float(value or 1)
        except ValueError:
            rate = math.nan
        changes[name.strip().replace("color", "colour")] = rate
    only = any(not equals for _, equals, _ in items)
    return checked_rates(dict.fromkeys(FILTERS, 0.0) | changes if only else changes)


def rotation(rates: dict[str, float]) -> Iterator[str]:
    """Filters in turn, each as often as its rate. `rates` may change meanwhile."""
    owed = dict.fromkeys(rates, 0.0)
    while True:
        total = sum(rates.values())
        for name, rate in rates.items():
            owed[name] += rate / (total or 1)
        chosen = max((name for name in rates if rates[name]), key=owed.__getitem__, default=NONE)
        owed[chosen] -= bool(total)
        yield chosen
