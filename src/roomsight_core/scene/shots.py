"""Series of views of the room, as a person with a camera would take them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from roomsight_core.scene.render import render
from roomsight_core.scene.room import Thing, furnish
from roomsight_core.scene.viewpoint import Viewpoint
from roomsight_core.types.frame import Frame

VIEWS_A_ROOM = 4
ROBOT_HEIGHT, ROBOT_VIEW = 0.3, np.radians(87)  # metres; across the picture


def snapshots(rng: np.random.Generator, things: list[Thing]) -> Iterator[Frame]:
    """Endless views from random places, in ever new rooms."""
    while True:
        room = furnish(rng, things)
        for _ in range(VIEWS_A_ROOM):
            position = _around(
                rng.uniform(0, 2 * np.pi), rng.uniform(1.7, 3), rng.uniform(0.4, 1.8)
            )
            at = rng.normal([0, 0, 0.5], [0.5, 0.5, 0.25])
            yield render(room, Viewpoint.looking(position, at))


def robot_views(rng: np.random.Generator, things: list[Thing]) -> Iterator[Frame]:
    """Endless views from a ground robot's wide camera, in ever new rooms."""
    while True:
        room = furnish(rng, things)
        for _ in range(VIEWS_A_ROOM):
            position = _around(rng.uniform(0, 2 * np.pi), rng.uniform(1.7, 2.8), ROBOT_HEIGHT)
            at = rng.normal([0, 0, ROBOT_HEIGHT + 0.15], [0.4, 0.4, 0.1])
            yield render(room, Viewpoint.looking(position, at, field_of_view=ROBOT_VIEW))


def walk(rng: np.random.Generator, things: list[Thing], frames: int) -> Iterator[Frame]:
    """One smooth lap of one room."""
    room = furnish(rng, things)
    for angle in np.linspace(0, 2 * np.pi, frames, endpoint=False):
        position = _around(angle, 2.3 + 0.3 * np.sin(2 * angle), 1.1 + 0.3 * np.cos(3 * angle))
        yield render(room, Viewpoint.looking(position, np.array([0, 0, 0.45])))


def pass_by(
    rng: np.random.Generator, thing: Thing, frames: int, distance: float = 2.0
) -> Iterator[Frame]:
    """An arc around one object with nothing in the way, which crosses the picture meanwhile."""
    room = furnish(rng, [thing], look_alikes=0)
    target = room.contents[-1].middle
    start, rise = rng.uniform(0, 2 * np.pi), rng.uniform(0.1, 0.9)
    for share in np.linspace(-0.5, 0.5, frames):
        angle = start + share
        position = target + _around(angle, np.sqrt(distance**2 - rise**2), rise)
        at = target + _around(angle + np.pi / 2, 1.4 * share, 0)
        yield render(room, Viewpoint.looking(position, at))


def visible_centre(frame: Frame, row: int) -> np.ndarray:
    """The mean of a rendered object's visible points, in the optical frame."""
    assert frame.masks and frame.depth is not None
    ys, xs = np.nonzero(frame.masks[row])
    rays = frame.camera_or_assumed().unproject(np.column_stack([xs, ys]))
    return (np.column_stack([rays, np.ones(len(xs))]) * frame.depth[ys, xs, None]).mean(0)


def _around(angle: float, radius: float, height: float) -> np.ndarray:
    return np.array([radius * np.cos(angle), radius * np.sin(angle), height])
