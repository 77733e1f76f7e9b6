"""A catalogue, as the pages want it."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from drone_collector_ros.labelling.instance_mask import crop, window_around
from drone_collector_ros.store.review import DROPPED, Label, Listed
from roomsight.api.editing import Catalogue
from roomsight_core.datasets.masks import decode_mask
from roomsight_core.io.drawing import class_colour
from roomsight_core.io.images import read_image, shrunk
from roomsight_core.types.errors import InputError

PAGE_FRAMES = 60
MASK_OPACITY = 0.3
OUTLINE_SIDE = 960  # pixels, at which a mask's outline is traced


def objects(catalogue: Catalogue) -> list[dict[str, Any]]:
    """Each with a frame from its first capture, and how many labels each capture has."""
    spelling = {name.casefold(): name for name in catalogue.coverage}
    captures, pictures = defaultdict[str, Counter[str]](Counter), dict[str, object]()
    for frame in catalogue.frames:
        for number, label in enumerate(frame.labels):
            captures[name := spelling[label.name.casefold()]][label.capture] += 1
            pictures.setdefault(name, {"file": frame.file, "label": number})
    return [
        {
            "name": name,
            "picture": pictures[name],
            "captures": [*captures[name].items()],
            "coverage": catalogue.coverage[name],
        }
        for name in sorted(captures, key=str.casefold)
    ]


def frames(
    catalogue: Catalogue, name: str, capture: str, dropped: bool, page: int
) -> dict[str, Any]:
    """Those that are worth a look come first."""

    def has(frame: Listed) -> bool:
        return any(
            name.casefold() in ("", each.name.casefold()) and capture in ("", each.capture)
            for each in frame.labels
        )

    chosen = list(filter(has, catalogue.frames))
    folders = (
        {capture}
        if capture
        else {
            each.capture
            for frame in chosen
            for each in frame.labels
            if name.casefold() == each.name.casefold()
        }
    )
    lost = [each for each in catalogue.frames if not each.labels and each.split == DROPPED]
    lost = [
        each for each in lost if not (name or capture) or Path(each.file).parent.name in folders
    ]
    chosen = sorted(
        lost * dropped + chosen, key=lambda each: (not each.doubt, each.split == DROPPED)
    )
    pages = max(1, math.ceil(len(chosen) / PAGE_FRAMES))
    page = min(max(page, 0), pages - 1)
    shown = [
        {
            "file": each.file,
            "size": each.size,
            "labels": [label[:2] for label in each.labels],
            "split": each.split,
            "doubt": each.doubt,
        }
        for each in chosen[page * PAGE_FRAMES :][:PAGE_FRAMES]
    ]
    return {
        "frames": shown,
        "page": page,
        "pages": pages,
        "count": len(chosen),
        "dropped": len(lost),
    }


def _mask(frame: Listed, label: Label, size: tuple[int, ...]) -> np.ndarray | None:
    with suppress(InputError):
        return (
            cv2.resize(decode_mask(label.segmentation, *frame.size), size)
            if label.segmentation
            else None
        )
    return None


def outlines(mask: np.ndarray, size: tuple[int, int]) -> list[list[list[float]]]:
    """Polygons, in a picture of that width and height."""
    small = shrunk(mask.view(np.uint8), OUTLINE_SIDE)
    contours, _ = cv2.findContours(small, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return [((each[:, 0] + 0.5) * size[0] / small.shape[1]).round(1).tolist() for each in contours]


def frame_outlines(frame: Listed) -> list[list[list[list[float]]]]:
    masks = (_mask(frame, each, frame.size) for each in frame.labels)
    return [[] if mask is None else outlines(mask, frame.size) for mask in masks]


def tile(root: Path, frame: Listed, side: int) -> np.ndarray:
    """With each label's mask tinted and outlined, or else its box."""
    rgb = read_image(root / frame.file, side).copy()
    for label in frame.labels:
        colour = class_colour(label.name)
        if (mask := _mask(frame, label, rgb.shape[1::-1])) is None:
            x1, y1, x2, y2 = (round(each * rgb.shape[1] / frame.size[0]) for each in label.box)
            cv2.rectangle(rgb, (x1, y1), (x2, y2), colour, 2)
        else:
            rgb[mask > 0] = (1 - MASK_OPACITY) * rgb[mask > 0] + np.multiply(MASK_OPACITY, colour)
            cv2.drawContours(
                rgb, cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0], -1, colour, 2
            )
    return rgb


def portrait(root: Path, frame: Listed, label: Label, side: int) -> np.ndarray:
    rgb = read_image(root / frame.file, 4 * side)
    box = np.array(label.box) * rgb.shape[1] / frame.size[0]
    return shrunk(crop(rgb, window_around(box, 1.2, rgb.shape)), side)
