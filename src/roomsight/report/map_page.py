"""The object map from above."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from object_map_ros.object_map import ObjectMap
from roomsight.report.pages import Page
from roomsight_core.io.drawing import class_colour

MAP_PAGE = Page("map.html", "Object map", "a map's page")
MARGIN, MIN_SPAN = 0.12, 2.0  # of the span; metres
GRID_STEPS = (0.5, 1, 2, 5, 10, 20, 50, 100, 1000)  # metres
MAX_GRID_LINES = 14


def map_values(object_map: ObjectMap, paths: Sequence[Sequence[np.ndarray]]) -> dict[str, object]:
    objects = object_map.objects
    places: list[Any] = [
        *(each.position[:2] for each in objects),
        *(point[:2] for path in paths for point in path),
    ]
    low, high = np.min(places or [[0, 0]], 0), np.max(places or [[0, 0]], 0)
    span = max(MIN_SPAN, *(high - low)) * (1 + 2 * MARGIN)
    left, bottom = (low + high - span) / 2
    step = next((each for each in GRID_STEPS if span / each < MAX_GRID_LINES), span)

    def place(point: Sequence[float]) -> tuple[float, float]:
        """In hundredths of the picture, whose y runs down."""
        return round(100 * (point[0] - left) / span, 2), round(
            100 - 100 * (point[1] - bottom) / span, 2
        )

    def lines(start: float) -> list[float]:
        return (step * np.arange(math.ceil(start / step), (start + span) / step) + 0.0).tolist()

    colours = {
        each.name: "#{:02x}{:02x}{:02x}".format(*class_colour(each.name)) for each in objects
    }
    return {
        "frame": object_map.frame,
        "objects": objects,
        "paths": paths,
        "place": place,
        "scale": 100 / span,
        "xs": lines(left),
        "ys": lines(bottom),
        "colours": colours,
    }


def write_map_page(
    path: Path, object_map: ObjectMap, paths: Sequence[Sequence[np.ndarray]]
) -> None:
    MAP_PAGE.write(path, **map_values(object_map, paths))
