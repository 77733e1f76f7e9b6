"""A room to fly in: objects on stands with space to circle them, and one on a shelf by a wall."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from roomsight_core.scene import textures
from roomsight_core.scene.room import ROOM_SIZE, Placed, Room, Thing, furnish, products

STAND, SHELF = np.array([0.3, 0.3, 0.58]), np.array([0.45, 1.4, 0.6])
CIRCLE = 1.35  # metres from the middle of the room to each stand


def studio(seed: int = 0) -> Room:
    rng, things = np.random.default_rng(seed), products(4)
    room = furnish(rng, things, look_alikes=0)
    shelf = np.array([(SHELF[0] - ROOM_SIZE[0]) / 2, 0, 0])
    scenery = [each for each in room.contents if np.abs(each.foot[:2]).max() > ROOM_SIZE[0] / 2 - 1]
    contents = [each for each in scenery if np.linalg.norm((each.foot - shelf)[:2]) > 1.5]
    stands = [CIRCLE * np.array([np.cos(a), np.sin(a), 0]) for a in np.radians([0, 120, 240])]
    for thing, foot, size in zip(things, [*stands, shelf], [STAND] * 3 + [SHELF], strict=True):
        contents.append(Placed(Thing(size, [textures.material(rng)] * 6), foot))
        contents.append(Placed(thing, foot + size * [0, 0, 1], rng.uniform(0, 2 * np.pi)))
    return replace(room, contents=contents, tint=np.ones(3))
