"""Collected objects cut out by their masks, and shown as a robot would meet them.

A capture sees an object close up, from above and on one shelf. A robot sees it from far off, from
lower down and anywhere.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from roomsight_core.datasets.examples import Example
from roomsight_core.io.images import shrunk
from roomsight_core.types.boxes import mask_box
from roomsight_core.utils.sampling import spread

MAX_CUTOUTS, LONG_SIDE = 1200, 256  # the side is in pixels; together at most 300 MB
MIN_SIDE = 14  # input pixels, on the long side
MAX_ENLARGEMENT = 2.5  # beyond this it is a blur, and any large blur would be taken for it
LOWERED_SHARE, MAX_LOWERED = 0.5, 0.35  # of the height: a lower camera does not see the top
STRETCH, SHEAR, SLANT = 0.13, 0.07, 0.1  # standard deviations
CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], np.float32) / 2


class Cutouts:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.names: list[str] = []
        self.pictures: list[np.ndarray] = []
        for example in spread([each for each in examples if each.collected], MAX_CUTOUTS):
            rgb = example.frame.rgb
            for (_, name, difficult), mask in zip(example.truth, example.masks(), strict=True):
                x1, y1, x2, y2 = mask_box(mask)
                # One that the picture's edge cuts is not the whole object.
                if (
                    min(x1, y1, example.width - x2, example.height - y2) > 0
                    and x2 > x1
                    and not difficult
                ):
                    picture = np.dstack([rgb[y1:y2, x1:x2], 255 * mask[y1:y2, x1:x2]])
                    self.pictures.append(shrunk(picture, LONG_SIDE))
                    self.names.append(name)
        counts = Counter(self.names)
        self._odds = np.cumsum([1 / counts[name] for name in self.names])

    def __len__(self) -> int:
        return len(self.names)

    def pick(
        self, rng: np.random.Generator, turn: np.ndarray, room: float, close_up: bool
    ) -> tuple[str, np.ndarray]:
        """A name and an RGBA picture, in a new size up to `room` and a new perspective."""
        index = np.searchsorted(self._odds, rng.random() * self._odds[-1])
        picture = self.pictures[index]
        if rng.random() < LOWERED_SHARE:
            picture = _lowered(picture, rng.uniform(0, MAX_LOWERED))
        extent = np.array(picture.shape[1::-1]) * np.exp(rng.normal(0, STRETCH, 2))
        room = min(room, MAX_ENLARGEMENT * max(picture.shape[:2]))
        least = room / 2 if close_up else MIN_SIDE
        extent *= np.exp(rng.uniform(*np.log([least, max(room, least + 1)]))) / extent.max()
        while min(picture.shape[:2]) > max(4, 1.8 * extent.min()):
            picture = cv2.pyrDown(picture)
        corners = CORNERS + CORNERS[:, ::-1] * rng.normal(0, SHEAR, 2)
        corners = corners * (1 + CORNERS[:, ::-1] * rng.normal(0, SLANT, 2)) * extent @ turn.T
        corners += 1 - corners.min(0)
        source = (CORNERS + 0.5) * picture.shape[1::-1] - 0.5
        mapping = cv2.getPerspectiveTransform(*np.array([source, corners - 0.5], np.float32))
        size = (corners.max(0) + 2).astype(int).tolist()
        warped = cv2.warpPerspective(picture, mapping, size, borderMode=cv2.BORDER_REPLICATE)
        warped[..., 3] = cv2.warpPerspective(np.ascontiguousarray(picture[..., 3]), mapping, size)
        return self.names[index], warped


def _lowered(picture: np.ndarray, share: float) -> np.ndarray:
    """With the top `share` squeezed flat, as an object's lid is when the camera comes down."""
    cut = int(share * len(picture))
    lid = picture[:cut:5]
    return np.concatenate([lid, picture[cut:]])


def lay(picture: np.ndarray, tile: np.ndarray, corner: np.ndarray) -> np.ndarray:
    """Blend an RGBA `picture` into `tile`, at a top left corner within it. Returns its box."""
    window = tile[corner[1] :, corner[0] :][: len(picture), : picture.shape[1]]
    picture = picture[: len(window), : window.shape[1]]
    weight = picture[..., 3] * np.float32(1 / 255)
    cv2.blendLinear(np.ascontiguousarray(picture[..., :3]), window, weight, 1 - weight, dst=window)
    return mask_box((weight > 0.5).view(np.uint8)) + np.tile(corner, 2)
