"""A room of textured cuboids: walls, furniture, the objects to find, and look-alikes."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from roomsight_core.scene import textures

# Each face of the unit cube seen from outside: its top left corner, then its right and down edges.
CUBE = np.array(
    [
        [[0, 0, 1], [1, 0, 0], [0, 0, -1]],
        [[1, 0, 1], [0, 1, 0], [0, 0, -1]],
        [[1, 1, 1], [-1, 0, 0], [0, 0, -1]],
        [[0, 1, 1], [0, -1, 0], [0, 0, -1]],
        [[0, 1, 1], [1, 0, 0], [0, -1, 0]],
        [[0, 0, 0], [1, 0, 0], [0, 1, 0]],
    ],
    float,
)
ROOM_SIZE = np.array([7.0, 7.0, 2.6])
SPOT_PITCH = 0.8  # metres between the places where things stand


@dataclass(frozen=True)
class Thing:
    """A cuboid. One with no name is scenery."""

    size: np.ndarray
    faces: list[np.ndarray]
    name: str | None = None


@dataclass(frozen=True)
class Placed:
    thing: Thing
    foot: np.ndarray
    """The middle of its underside."""
    yaw: float = 0.0

    @property
    def middle(self) -> np.ndarray:
        return self.foot + np.array([0, 0, self.thing.size[2] / 2])

    def frames(self) -> np.ndarray:
        """`CUBE`, in the room."""
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        local = CUBE.copy()
        local[:, 0] -= [0.5, 0.5, 0]
        frames = local * self.thing.size @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        frames[:, 0] += self.foot
        return frames


@dataclass(frozen=True)
class Room:
    shell: Placed
    contents: list[Placed]
    light: np.ndarray
    """The direction to the light."""
    tint: np.ndarray

    def find(self, name: str) -> Placed:
        return next(placed for placed in self.contents if placed.thing.name == name)


def product(name: str, size: tuple[float, float, float], hue: float) -> Thing:
    """A package whose print depends on its name alone, so that it is the same in every room."""
    rng = np.random.default_rng(list(name.encode()))
    faces = [textures.printed(rng, base=textures.from_hsv(hue, 0.8, 0.85)) for _ in CUBE]
    for face in faces:
        cv2.rectangle(face, (0, 44), (128, 80), (245, 245, 240), cv2.FILLED)
        word = name.split()[0].upper()
        cv2.putText(face, word, (6, 72), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (20, 20, 20), 2)
    return Thing(np.array(size), faces, name)


def products(count: int = 3) -> list[Thing]:
    return [
        product("cereal box", (0.24, 0.11, 0.32), 0.13),
        product("tea tin", (0.17, 0.17, 0.21), 0.38),
        product("tool case", (0.32, 0.18, 0.17), 0.99),
        product("soap pack", (0.2, 0.12, 0.24), 0.58),
        product("rice bag", (0.22, 0.15, 0.28), 0.78),
        product("paint can", (0.18, 0.18, 0.25), 0.06),
    ][:count]


def furnish(
    rng: np.random.Generator, things: list[Thing], look_alikes: int = 8, pitch: float = SPOT_PITCH
) -> Room:
    """A new room: other walls, light and furniture, with `things` near its middle."""
    shell = Thing(ROOM_SIZE, [textures.material(rng, 256) for _ in CUBE])
    usual = np.mean([thing.size for thing in things])
    strangers = [
        Thing(usual * rng.uniform(0.5, 1.6, 3), [textures.printed(rng)] * 6)
        for _ in range(look_alikes)
    ]
    grid = (np.indices((4, 4)).reshape(2, -1).T - 1.5) * pitch
    spots = sorted(rng.permutation(grid)[: len(things) + look_alikes], key=np.linalg.norm)
    contents = _along_the_walls(rng)
    for thing, spot in zip([*things, *strangers], spots, strict=True):
        foot = np.append(spot + rng.uniform(-0.1, 0.1, 2), 0)
        if rng.random() < 0.6:
            size = np.array([0.42, 0.42, rng.uniform(0.15, 0.7)])
            contents.append(Placed(Thing(size, [textures.material(rng)] * 6), foot))
            foot = foot + np.array([0, 0, size[2]])
        contents.append(Placed(thing, foot, rng.uniform(0, 2 * np.pi)))
    light = np.append(rng.normal(size=2), 1.5)
    tint = rng.uniform(0.75, 1.1) * rng.uniform(0.93, 1.07, 3)
    return Room(Placed(shell, np.zeros(3)), contents, light / np.linalg.norm(light), tint)


def _along_the_walls(rng: np.random.Generator) -> list[Placed]:
    """Cupboards and pictures."""
    contents = []
    for yaw in np.arange(4) * np.pi / 2:
        outward, along = np.array([[np.cos(yaw), np.sin(yaw), 0], [-np.sin(yaw), np.cos(yaw), 0]])
        for offset in (-2.2, -0.8, 0.8, 2.2):
            if rng.random() < 0.5:
                size = np.array([0.4, rng.uniform(0.5, 1.2), rng.uniform(0.5, 1.9)])
                face, height = textures.material(rng), 0.0
            else:
                size = np.array([0.03, *rng.uniform(0.25, 0.9, 2)])
                face, height = textures.printed(rng), rng.uniform(0.6, 1.5)
            foot = outward * (ROOM_SIZE[0] - size[0]) / 2 + along * offset + [0, 0, height]
            contents.append(Placed(Thing(size, [face] * 6), foot, yaw))
    return contents
