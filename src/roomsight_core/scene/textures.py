"""Random surfaces: plain, grained, striped, tiled or printed."""

from __future__ import annotations

import colorsys
import string

import cv2
import numpy as np

Colour = tuple[int, ...]
LETTERS = list(string.ascii_letters + string.digits)


def colour(rng: np.random.Generator) -> Colour:
    """As in real rooms: mostly whites, greys, blacks and browns, now and then a strong colour."""
    hue, saturation, value = rng.random(3)
    kind = rng.random()
    if kind < 0.25:
        saturation, value = 0.15 * saturation, 0.75 + 0.25 * value
    elif kind < 0.45:
        saturation, value = 0.3 * saturation, 0.7 * value**2
    elif kind < 0.7:
        hue, saturation = 0.03 + 0.1 * hue, 0.15 + 0.55 * saturation
    return from_hsv(hue, saturation, value)


def from_hsv(hue: float, saturation: float, value: float) -> Colour:
    return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def grained(image: np.ndarray, rng: np.random.Generator, strength: float) -> np.ndarray:
    """Multiplied by smooth noise of a random coarseness each way."""
    height, width = image.shape[:2]
    rows, columns = np.exp(rng.uniform(0.7, np.log([max(height, 3), max(width, 3)]))).astype(int)
    gain = 1 + strength * rng.standard_normal((rows, columns, 1), np.float32).repeat(3, 2)
    return cv2.multiply(image, cv2.resize(gain, (width, height)), dtype=cv2.CV_8U)


def material(rng: np.random.Generator, side: int = 128, base: Colour | None = None) -> np.ndarray:
    """Paint, wood, cloth or tiles."""
    image = np.full((side, side, 3), base or colour(rng), np.uint8)
    for axis in (image, image.swapaxes(0, 1)):
        if rng.random() < 0.25:
            period = rng.integers(5, side // 3)
            lines = np.arange(side) % period < rng.integers(1, period // 2 + 1)
            axis[lines] = axis[lines] // 2 + np.array(colour(rng), np.uint8) // 2
    return grained(grained(image, rng, 0.2 * rng.random() ** 2), rng, 0.08 * rng.random())


def printed(rng: np.random.Generator, side: int = 128, base: Colour | None = None) -> np.ndarray:
    """A label, a page or a picture: shapes and words in a few inks, perhaps framed."""
    image = np.full((side, side, 3), base or colour(rng), np.uint8)
    inks = [colour(rng) for _ in range(rng.integers(1, 6))]
    reach = int(rng.uniform(0.04, 0.35) * side)
    for _ in range(int(np.exp(rng.uniform(0, 3.5)) * (1.3 - 2.5 * reach / side)) + 1):
        ink = inks[rng.integers(len(inks))]
        x, y = rng.integers(0, side, 2).tolist()
        across, down = rng.integers(1, reach + 2, 2).tolist()
        shape = rng.integers(5)
        if shape == 0:
            cv2.rectangle(image, (x - across, y - down), (x + across, y + down), ink, cv2.FILLED)
        elif shape == 1:
            cv2.ellipse(
                image, ((x, y), (2 * across, 2 * down), 180 * rng.random()), ink, cv2.FILLED
            )
        elif shape == 2:
            corners = rng.integers(-reach, reach + 1, (4, 2)) + np.array([x, y])
            cv2.fillPoly(image, [corners.astype(np.int32)], ink, cv2.LINE_AA)
        elif shape == 3:
            cv2.line(image, (x, y), (x + 3 * across - down, y - across + 3 * down), ink, 2)
        else:
            word = "".join(rng.choice(LETTERS, rng.integers(2, 10)))
            cv2.putText(image, word, (x // 2, y), cv2.FONT_HERSHEY_SIMPLEX, reach / 25, ink, 2)
    if rng.random() < 0.4:
        cv2.rectangle(image, (0, 0), (side, side), colour(rng), int(rng.integers(3, side // 3)))
    return grained(image, rng, 0.1 * rng.random() ** 2)
