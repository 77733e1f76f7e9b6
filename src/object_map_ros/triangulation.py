"""Positions from a camera with no depth: rays to one object, as the robot moves."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from object_map_ros.tables import ANGLE_ERROR, GATE, POSE_ERROR, SIGHTING
from object_map_ros.view import MIN_RANGE, View
from roomsight_core.types.detections import Detections

MAX_RAYS, MIN_RAYS = 48, 4  # of one object
MIN_STEP = 0.02  # metres between two rays: a robot that stands still learns nothing more
INDEPENDENT_RAYS = 3  # neighbouring rays share their errors, so many count as no more than this
CENTRE_ERROR = 0.1  # of a box's size
MAX_ERROR = 0.1  # of the range: the standard deviation at which a position is given
MAX_MISFIT = 2.0  # standard deviations, over all rays
RANGES = np.geomspace(0.3, 12, 48)[:, None]  # metres
FORGET_SECONDS, MAX_BUNDLES = 20.0, 100
EDGE = 2  # pixels: a box that the picture cuts has the wrong middle


class Ray(NamedTuple):
    origin: np.ndarray
    direction: np.ndarray
    extent: np.ndarray
    """Of its box, across and down, in radians."""

    @property
    def error(self) -> float:
        return math.hypot(ANGLE_ERROR, CENTRE_ERROR * self.extent.max())

    def misses(self, points: np.ndarray) -> np.ndarray:
        """By how many standard deviations."""
        offsets = points - self.origin
        ranges = np.linalg.norm(offsets, axis=1) + 1e-9
        angles = np.arccos((offsets @ self.direction / ranges).clip(-1, 1))
        return angles / np.hypot(self.error, POSE_ERROR / ranges)


@dataclass(eq=False)
class _Bundle:
    name: str
    rays: list[Ray]
    seconds: float
    solution: tuple[np.ndarray, np.ndarray] | None = None
    """A position and its covariance."""

    def misfit(self, ray: Ray) -> float:
        last = self.rays[-1]
        places = self.solution[0][None] if self.solution else last.origin + RANGES * last.direction
        return float(ray.misses(places).min())

    def add(self, ray: Ray, seconds: float) -> None:
        self.seconds = seconds
        if np.linalg.norm(ray.origin - self.rays[-1].origin) >= MIN_STEP:
            self.rays = [*(self.rays if len(self.rays) < MAX_RAYS else self.rays[::2]), ray]
            self.solution = self._solve() if len(self.rays) >= MIN_RAYS else None

    def _solve(self) -> tuple[np.ndarray, np.ndarray] | None:
        origins, directions = (np.array([ray[part] for ray in self.rays]) for part in (0, 1))
        across = np.eye(3) - directions[:, :, None] * directions[:, None]
        errors, ranges = np.array([ray.error for ray in self.rays]), np.ones(len(origins))
        for _ in range(
            2
        ):  # A ray's error in metres depends on the range, so that is guessed first.
            weights = across / ((errors * ranges) ** 2 + POSE_ERROR**2)[:, None, None]
            inverted = np.linalg.inv(weights.sum(0) + 1e-6 * np.eye(3))
            position = inverted @ np.einsum("nij,nj->i", weights, origins)
            offsets = position - origins
            ranges = (offsets * directions).sum(1)
        covariance = inverted * len(origins) / INDEPENDENT_RAYS
        if (
            ranges.min() < MIN_RANGE
            or np.linalg.eigvalsh(covariance)[-1] > (MAX_ERROR * ranges.mean() + POSE_ERROR) ** 2
        ):
            return None
        if np.einsum("ni,nij,nj->n", offsets, weights, offsets).mean() > MAX_MISFIT**2:
            self.rays = self.rays[len(self.rays) // 2 :]  # It has moved, or these are two things.
            return None
        return position, covariance


class Triangulator:
    def __init__(self) -> None:
        self._bundles: list[_Bundle] = []

    def sightings(self, view: View, found: Detections, objects: np.ndarray) -> np.ndarray:
        """For each detection whose rays now meet, or that points at one of `objects`."""
        self._bundles = [
            each
            for each in self._bundles[-MAX_BUNDLES:]
            if abs(view.seconds - each.seconds) < FORGET_SECONDS
        ]
        rows, free = [], list(self._bundles)
        for ray, score, name in _rays(view, found):
            misfits = {each: each.misfit(ray) for each in free if each.name == name}
            # One that has a position explains a ray more narrowly, so it goes first.
            fitting = [each for each, misfit in misfits.items() if misfit < GATE]
            if bundle := min(
                fitting, key=lambda each: (not each.solution, misfits[each]), default=None
            ):
                free.remove(bundle)
                bundle.add(ray, view.seconds)
            else:
                self._bundles.append(bundle := _Bundle(name, [ray], view.seconds))
            if placed := bundle.solution or _at_known(
                ray, objects["position"][objects["name"] == name]
            ):
                across, down = ray.extent * np.linalg.norm(placed[0] - ray.origin)
                rows.append((name, score, *placed, (across, across, down)))
        return np.array(rows, SIGHTING)


def _rays(view: View, found: Detections) -> Iterator[tuple[Ray, float, str]]:
    if not view.camera:
        return
    whole = (found.boxes[:, :2] > EDGE) & (found.boxes[:, 2:] < np.subtract(view.camera.size, EDGE))
    for box, score, name in found[whole.all(1)]:
        corners = view.camera.unproject(np.reshape(box, (2, 2)) - 0.5)
        middle = np.append(corners.mean(0), 1)
        length = np.linalg.norm(middle)
        yield (
            Ray(
                view.position,
                view.pose[:3, :3] @ middle / length,
                (corners[1] - corners[0]) / length,
            ),
            score,
            name,
        )


def _at_known(ray: Ray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """At the range of the object that it points at, which it says nothing of."""
    misses = ray.misses(known)
    if misses.min(initial=GATE) >= GATE:
        return None
    reach = np.linalg.norm(known[misses.argmin()] - ray.origin)
    sideways = (ray.error * reach) ** 2 + POSE_ERROR**2
    return ray.origin + reach * ray.direction, sideways * np.eye(3) + np.outer(
        *[reach / 3 * ray.direction] * 2
    )
