"""Series of views of the room, as a person with a camera would take them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from roomsight_core.frame import Frame
from roomsight_core.scene.camera import Camera
from roomsight_core.scene.render import render
from roomsight_core.scene.room import Thing, furnish

VIEWS_A_ROOM = 4


def snapshots(rng: np.random.Generator, things: list[Thing]) -> Iterator[Frame]:
    """Endless views from random places, in ever new rooms."""
    while True:
        room = furnish(rng, things)
        for _ in range(VIEWS_A_ROOM):
            position = _around(
                rng.uniform(0, 2 * np.pi), rng.uniform(1.7, 3), rng.uniform(0.4, 1.8)
            )
            at = rng.normal([0, 0, 0.5], [0.5, 0.5, 0.25])
            yield render(room, Camera.looking(position, at))


def walk(rng: np.random.Generator, things: list[Thing], frames: int) -> Iterator[Frame]:
    """One smooth lap of one room."""
    room = furnish(rng, things)
    for angle in np.linspace(0, 2 * np.pi, frames, endpoint=False):
        position = _around(angle, 2.3 + 0.3 * np.sin(2 * angle), 1.1 + 0.3 * np.cos(3 * angle))
        yield render(room, Camera.looking(position, np.array([0, 0, 0.45])))


def _around(angle: float, radius: float, height: float) -> np.ndarray:
    return np.array([radius * np.cos(angle), radius * np.sin(angle), height])
