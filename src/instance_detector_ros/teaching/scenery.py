"""Generated pictures of no taught object: clutter, rendered rooms, and plain surfaces."""

from __future__ import annotations

from functools import cache
from itertools import islice

import cv2
import numpy as np

from roomsight_core.augment.clutter import SIDE, clutter
from roomsight_core.scene import textures
from roomsight_core.scene.room import Thing
from roomsight_core.scene.shots import snapshots

CLUTTER_PICTURES, ROOM_PICTURES, PLAIN_PICTURES = 32, 16, 12


class Scenery:
    def __init__(self) -> None:
        rng = np.random.default_rng(0)
        heaps, self.surfaces = clutter(rng, CLUTTER_PICTURES)
        self.pictures = [each.frame.rgb for each in heaps]
        # The rooms' unnamed printed boxes show that a carton is not enough.
        self.pictures += [
            each.rgb for each in islice(snapshots(rng, _strangers(rng)), ROOM_PICTURES)
        ]
        self.pictures += [_plain(rng) for _ in range(PLAIN_PICTURES)]


def _strangers(rng: np.random.Generator) -> list[Thing]:
    return [
        Thing(rng.uniform(0.15, 0.5, 3), [textures.printed(rng) for _ in range(6)])
        for _ in range(4)
    ]


def _plain(rng: np.random.Generator) -> np.ndarray:
    """A wall, a table or a shadow."""
    shades = rng.uniform(0.6, 1, (3, 3, 1)) * rng.uniform(0.7, 1, 3) * 255 * rng.random() ** 2
    return cv2.resize(shades.astype(np.uint8), (SIDE, SIDE))


@cache
def scenery() -> Scenery:
    return Scenery()
