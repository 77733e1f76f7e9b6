"""Moving objects when `map` to `odom` jumps."""

from __future__ import annotations

import numpy as np

from object_map_ros.tables import share_of_slack
from object_map_ros.view import View
from roomsight_core.types.poses import inverse, moved

MIN_JUMP, LEVER = 0.1, 3.0  # metres; and the distance at which a turn is measured
JUMP_SECONDS = 1.0  # tf's interpolation spreads one jump over several frames


class LoopClosures:
    """A jump says how wrong the robot's pose had become, but not since when. So each object is
    moved by all of it, and may be found anywhere back along that line. Each one that is found
    shows what share of the error there was when it was last seen, which places the others too.
    """

    def __init__(self) -> None:
        self.odometer = 0.0
        self._reference: View | None = None
        self._last: dict[str, np.ndarray] = {}
        self._shares: dict[float, float] = {}

    def _jump(self, view: View) -> np.ndarray | None:
        before = self._reference
        if not before or before.correction is None or view.correction is None:
            return None
        jump = view.correction @ inverse(before.correction)
        places = view.position + LEVER * np.array([[1, 0, 0], [0, 1, 0], [-1, -1, 0]])
        return (
            jump if np.linalg.norm(moved(jump, places) - places, axis=1).max() > MIN_JUMP else None
        )

    def is_outdated(self, view: View) -> bool:
        """Whether it is a slower camera's, from before the last jump."""
        return (
            bool(self._reference and view.seconds < self._reference.seconds)
            and self._jump(view) is not None
        )

    def follow(self, view: View, objects: np.ndarray) -> bool:
        """Returns whether there was a jump."""
        jump, last = self._jump(view), self._last.get(view.source, view.position)
        self._last[view.source] = view.position
        if (
            jump is not None
            or not self._reference
            or view.seconds - self._reference.seconds > JUMP_SECONDS
        ):
            self._reference = View(view.pose, view.seconds, correction=view.correction)
        if jump is None:
            self.odometer += float(np.linalg.norm(view.position - last))
            return False
        rows = objects[mine := np.isfinite(objects["odometer"])]
        rows["anchor"] = np.where(
            rows["slack"].any(1, keepdims=True), rows["anchor"], rows["position"]
        )
        rows["slack"] = moved(jump, rows["anchor"] + rows["slack"]) - rows["anchor"]
        rows["position"], rows["seen_from"] = (
            moved(jump, rows["position"]),
            moved(jump, rows["seen_from"]),
        )
        objects[mine], self._shares = rows, {self.odometer: 1.0}
        return True

    def settle(self, objects: np.ndarray, row: int, position: np.ndarray) -> None:
        """An object that had slack has been found at `position`."""
        found = objects[row]
        self._shares[found["odometer"]] = float(
            share_of_slack(position - found["anchor"], found["slack"])
        )
        rows = objects[loose := objects["slack"].any(1)]
        shares = np.interp(rows["odometer"], *np.array(sorted(self._shares.items())).T)
        shift = rows["anchor"] + shares[:, None] * rows["slack"] - rows["position"]
        objects["position"][loose] += shift
        objects["seen_from"][loose] += shift
        found["slack"], found["weight"] = 0, 1
