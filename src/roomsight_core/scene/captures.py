"""Videos of one object in the room, as a collector meets them, with its true boxes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from roomsight_core.scene import textures
from roomsight_core.scene.render import render
from roomsight_core.scene.room import Placed, Room, Thing
from roomsight_core.scene.viewpoint import Viewpoint
from roomsight_core.types.frame import Frame

SIZE = (640, 480)
DISTANCE, RISE = 1.1, 0.4  # metres from the object: along the floor, and above it
FIGURE_SIZE = np.array([0.3, 0.3, 1.7])


def _view(target: Placed, angle: float, pan: float = 0.0) -> Viewpoint:
    """With a hand's or a drone's wobble."""
    outward = np.array([np.cos(angle), np.sin(angle), 0])
    position = target.middle + outward * DISTANCE * (1 + 0.2 * np.sin(2 * angle))
    position[2] += RISE * (1 + 0.4 * np.sin(3 * angle))
    gaze = target.middle - position + 0.05 * np.sin(np.array([11, 13, 17]) * angle)
    gaze[:2] = [[np.cos(pan), -np.sin(pan)], [np.sin(pan), np.cos(pan)]] @ gaze[:2]
    return Viewpoint.looking(position, position + gaze, *SIZE)


def orbit(room: Room, name: str, frames: int, laps: float = 1.0) -> Iterator[Frame]:
    target = room.find(name)
    for angle in np.linspace(0, 2 * np.pi * laps, frames, endpoint=False):
        yield render(room, _view(target, angle))


def look_away(room: Room, name: str, frames: int) -> Iterator[Frame]:
    """The camera turns until the object is well out of view, and back."""
    target = room.find(name)
    for share in np.linspace(0, 1, frames):
        yield render(room, _view(target, 0.3 * share, 1.2 * np.sin(np.pi * share) ** 4))


def figure(rng: np.random.Generator) -> Thing:
    """Someone of a person's size, in clothes."""
    return Thing(FIGURE_SIZE, [textures.material(rng)] * 6)


def crossing(room: Room, name: str, frames: int, walker: Thing) -> Iterator[Frame]:
    """`walker` passes between the camera and the object."""
    target = room.find(name)
    for share in np.linspace(-1, 1, frames):
        foot = np.array([target.foot[0] + 0.55 * DISTANCE, target.foot[1] + 1.2 * share, 0])
        crowded = replace(room, contents=[*room.contents, Placed(walker, foot)])
        yield render(crowded, _view(target, 0.2 * share))


def with_distractor(room: Room, name: str, offset: tuple[float, float]) -> Room:
    """An identical, unlabelled object at the same height, `offset` metres away."""
    target = room.find(name)
    copy = Placed(replace(target.thing, name=None), target.foot + np.append(offset, 0), target.yaw)
    return replace(room, contents=[*room.contents, copy])
