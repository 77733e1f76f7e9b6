"""Where a robot should stand to face an object."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from object_map_ros.storage import MappedObject
from roomsight_core.types.errors import InputError

STAND_OFF, ROBOT_RADIUS = 0.7, 0.25  # metres
MAX_FARTHER = 2.0  # metres beyond the stand-off, as for the middle of a large table
LETHAL, INSCRIBED = 100, 99  # a costmap's values; -1 is unknown
MIN_OCCUPIED = 65  # in a plain map of probabilities, as map_server has it
DIRECTIONS = 120
TURN_COST, CELL_COST = 0.5, 0.3  # metres: for a radian from the side it was seen from; for cost 100


class Goal(NamedTuple):
    x: float
    y: float
    yaw: float


class Costmap(NamedTuple):
    values: np.ndarray
    """Rows along y, and columns along x."""
    resolution: float
    pose: np.ndarray
    """Of its corner, in the map."""

    def at(self, layer: np.ndarray, points: np.ndarray) -> np.ndarray:
        """A layer's values at x and y in the map; zero outside it."""
        cells = np.floor((points - self.pose[:2, 3]) @ self.pose[:2, :2] / self.resolution).astype(
            int
        )
        inside = cells.clip(0, np.array(layer.shape[::-1]) - 1)
        return layer[inside[..., 1], inside[..., 0]] * (cells == inside).all(-1)


class NoGoal(InputError):
    pass


def choose_object(
    candidates: list[MappedObject], wanted: str, robot: np.ndarray | None
) -> MappedObject:
    """The nearest that is present."""
    if not candidates:
        raise NoGoal(f"no object has the name or id {wanted!r}")
    if not (present := [each for each in candidates if each.state == "present"]):
        raise NoGoal(f"{candidates[0].name} is missing: it was not where it was last seen")
    return min(
        present,
        key=lambda each: (
            -each.last_seen if robot is None else math.dist(each.position[:2], robot[:2])
        ),
    )


def choose_goal(
    target: MappedObject,
    costmap: Costmap | None = None,
    robot: np.ndarray | None = None,
    stand_off: float = STAND_OFF,
    robot_radius: float = ROBOT_RADIUS,
) -> Goal:
    """With no costmap, only the place that it was seen from is known to be free."""
    middle, place = np.array(target.position[:2]), np.array(target.seen_from[:2])
    if costmap:
        start = place if robot is None else robot[:2]
        reachable = _reachable(costmap, start, robot_radius)
        side = math.atan2(*(place - middle)[::-1])
        turns = np.linspace(-np.pi, np.pi, DIRECTIONS, endpoint=False)[:, None]
        nearest = stand_off + max(target.size[:2]) / 2
        ranges = np.arange(0, nearest + MAX_FARTHER, costmap.resolution / 2)
        points = middle + np.dstack([ranges * np.cos(side + turns), ranges * np.sin(side + turns)])
        # A line of sight may begin over what the object stands on, but not pass another obstacle.
        solid = costmap.at(costmap.values == LETHAL, points)
        clear = ~(solid & (~solid).cumsum(1).astype(bool)).cumsum(1).astype(bool)
        costs = (
            np.abs(ranges - nearest)
            + TURN_COST * np.abs(turns)
            + CELL_COST * costmap.at(costmap.values, points) / LETHAL
        )
        costs[~(clear & costmap.at(reachable, points) & (ranges >= nearest / 2))] = np.inf
        if np.isinf(costs.min()):
            raise NoGoal(
                f"the costmap has no free, reachable place from which to see {target.name}"
            )
        place = points.reshape(-1, 2)[costs.argmin()]
    return Goal(float(place[0]), float(place[1]), math.atan2(*(middle - place)[::-1]))


def _reachable(costmap: Costmap, start: np.ndarray, radius: float) -> np.ndarray:
    values = costmap.values
    is_inflated = (values == INSCRIBED).any()
    passable = (values >= 0) & (values < (LETHAL if is_inflated else MIN_OCCUPIED))
    room = cv2.distanceTransform(
        np.pad(passable, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE
    )
    free = ((room[1:-1, 1:-1] - 1) * costmap.resolution >= radius) & (values < INSCRIBED) & passable
    _, parts = cv2.connectedComponents(free.view(np.uint8), connectivity=4)
    # The robot may itself stand a little too near something, but not on its other side.
    steps = np.arange(0, 2 * radius + costmap.resolution, costmap.resolution / 2)[:, None, None]
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    points = start + steps * np.column_stack([np.cos(turns), np.sin(turns)])
    around = (
        costmap.at(parts, points)
        * ~costmap.at(values == LETHAL, points)[1:]
        .cumsum(0)
        .astype(bool)[np.r_[0, : len(steps) - 1]]
    )
    if not around.any():
        raise NoGoal("the robot is not in free space in the costmap")
    return parts == around[around > 0][0]
