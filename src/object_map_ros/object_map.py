"""`ObjectMap`: sightings fused into objects that last."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from object_map_ros.fusion import MAX_STEP, fuse, note_absences, take_pictures
from object_map_ros.loop_closure import LoopClosures
from object_map_ros.storage import (
    FORMAT,
    MappedObject,
    StoredMap,
    StoredObject,
    read_map,
    to_record,
    to_rows,
)
from object_map_ros.tables import OBJECT, POSE_ERROR, SIGHTING, as_sightings, near_pairs
from object_map_ros.triangulation import Triangulator
from object_map_ros.view import View
from roomsight_core.datasets.labels import class_name
from roomsight_core.inference.lifting import boxes_3d
from roomsight_core.io.atomic import write_atomic
from roomsight_core.types.box_3d import Box3D
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError

FIRST_EVIDENCE, CONFIRMED = 1.0, 3.0  # so, half a second of detections
SIZE_RATIO = 2.0  # within which two things may be the same object
ODD_CONFIRMED = 13.0  # three seconds, for a thing of another size than the others of its name
TENTATIVE_SECONDS, MAX_TENTATIVE = 20.0, 500  # that an unconfirmed object is kept unseen
SAME_OBJECT = 1.5  # standard deviations: two that are this near, and never seen together, are one
CLOCK_JUMP = 2.0  # seconds back: the clock has been reset


class ObjectMap:
    """Feed it with `update`, and read `objects`. Only one thread may use it at a time."""

    def __init__(self, frame: str = "map") -> None:
        self.frame = frame
        self.changes = 0
        """It rises whenever an object is added or removed, or changes its state."""
        self._rows, self._last_id, self._last_key, self._updates = np.zeros(0, OBJECT), 0, 0, 0
        self.restart()

    def restart(self) -> None:
        """What follows is another run of the robot, whose odometry has nothing to do with this."""
        self._rows = self._rows[self._rows["id"] > 0]
        self._rows["odometer"], self._rows["slack"] = np.nan, 0
        self._closures, self._triangulator = LoopClosures(), Triangulator()
        self._clocks: dict[str, float] = {}

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> ObjectMap:
        stored = read_map(Path(path).expanduser())
        loaded = cls(stored.frame)
        loaded._rows = to_rows(stored.objects)
        loaded._last_id = loaded._last_key = int(loaded._rows["id"].max(initial=stored.last_id))
        loaded._updates = int(loaded._rows["last_update"].max(initial=0))
        return loaded

    def save(self, path: str | os.PathLike[str]) -> None:
        """Atomically: a kill leaves the old file or the new one."""
        stored = StoredMap(
            format=FORMAT, frame=self.frame, last_id=self._last_id, objects=self._records()
        )
        write_atomic(Path(path).expanduser(), stored.model_dump_json().encode())

    def _records(self) -> list[StoredObject]:
        rows = self._rows[self._rows["id"] > 0]
        ids = dict(zip(rows["key"].tolist(), rows["id"].tolist(), strict=True))
        return [to_record(row, ids) for row in rows[rows["id"].argsort()]]

    @property
    def objects(self) -> list[MappedObject]:
        """By id, the missing ones too."""
        return [*self._records()]

    def __repr__(self) -> str:
        return f"<ObjectMap: {len(self.objects)} objects in {self.frame!r}>"

    def find(self, name_or_id: str | int) -> list[MappedObject]:
        """A name is matched without regard to case, and `_` matches a space."""
        wanted, objects = _plain(str(name_or_id)), self.objects
        return [each for each in objects if _plain(each.name) == wanted] or [
            each for each in objects if str(each.id) == wanted
        ]

    def forget(self, name_or_id: str | int | None = None) -> int:
        """With no argument, all. Returns how many. An id is never given out again."""
        ids = [each.id for each in (self.objects if name_or_id is None else self.find(name_or_id))]
        self._rows = self._rows[~np.isin(self._rows["id"], [0, *ids])]
        self.changes += 1
        return len(ids)

    def update(
        self,
        found: Detections,
        pose: np.ndarray,
        seconds: float,
        camera: PinholeCamera | np.ndarray | None = None,
        rgb: np.ndarray | None = None,
        depth: np.ndarray | None = None,
        correction: np.ndarray | None = None,
    ) -> None:
        """Add one frame's detections, even if there are none.

        `pose` is the optical frame's in the map, 4 x 4. `camera` is `rgb`'s K, and `rgb` also gives
        each object its picture. Detections with no `boxes_3d` are triangulated. `depth` tells what
        has gone. `correction` is the pose of `odom` in the map, whose jumps are loop closures.
        """
        if np.shape(pose) != (4, 4) or not np.isfinite(pose).all():
            raise InputError("`pose` must be a finite 4 x 4 matrix")
        if not isinstance(camera, PinholeCamera | None):
            if rgb is None:
                raise InputError("`camera` needs `rgb`, for the picture's size")
            camera = PinholeCamera.from_matrix(camera, rgb.shape[1], len(rgb))
        if found.boxes_3d is None and found and not camera:
            raise InputError("detections with no `boxes_3d` need `camera` and `rgb`")
        view = View(np.array(pose, float), seconds, camera, depth, lambda: rgb, correction)
        self.see(
            view,
            found
            if found.boxes_3d is None
            else [each.moved(view.pose) for each in boxes_3d(found)],
        )

    def see(self, view: View, found: Detections | Sequence[Box3D]) -> None:
        """`found` is boxes in the map frame, or detections to triangulate."""
        if view.seconds < self._clocks.get(view.source, -math.inf) - CLOCK_JUMP:
            self.restart()
        if self._closures.is_outdated(view):
            return
        step = min(max(0, view.seconds - self._clocks.get(view.source, view.seconds)), MAX_STEP)
        self._clocks[view.source], self._updates = view.seconds, self._updates + 1
        if self._closures.follow(view, self._rows):
            self._triangulator = Triangulator()
            pairs = near_pairs(self._rows, self._rows, view.position)
            self._merge(
                (a, b)
                for _, a, b in pairs
                if self._rows["first_update"][a] > self._rows["last_update"][b]
            )
        if isinstance(found, Detections):
            seen = self._triangulator.sightings(view, found, self._rows[self._rows["id"] > 0])
        else:
            seen = as_sightings(found)
        duplicates = self._absorb(view, seen)
        note_absences(self._rows, self._rows["last_update"] < self._updates, seen, view, step)
        self._merge(duplicates)
        self._judge(view.seconds)

    def _absorb(self, view: View, seen: np.ndarray) -> list[tuple[int, int]]:
        """Give each sighting to an object, or make one. Returns pairs of rows that may be one."""
        pairs, matches = near_pairs(seen, self._rows, view.position), dict[int, int]()
        for _, sighting, row in sorted(pairs, key=lambda pair: not self._rows["id"][pair[2]]):
            if sighting not in matches and row not in matches.values():
                matches[sighting] = row
                if self._rows["slack"][row].any():
                    self._closures.settle(self._rows, row, seen["position"][sighting])
        strangers = [
            n
            for n in range(len(seen))
            if n not in matches and not self._is_explained(view, seen[n], matches)
        ]
        if strangers:
            matches |= {n: len(self._rows) + place for place, n in enumerate(strangers)}
            self._rows = np.concatenate([self._rows, self._new_rows(view, seen[strangers])])
        rows = self._rows[chosen := [*matches.values()]]
        self.changes += int(rows["missing"].any())
        fuse(rows, seen[[*matches]], view)
        take_pictures(rows, view)
        rows["last_update"], rows["odometer"] = self._updates, self._closures.odometer
        for first, second in itertools.permutations(
            zip(rows["name"], rows["key"].tolist(), rows["id"], rows["companions"], strict=True), 2
        ):
            if first[0] == second[0] and second[2]:
                first[3].add(second[1])
        self._rows[chosen] = rows
        return [
            (matches[n], row)
            for distance, n, row in pairs
            if n in matches and row not in chosen and distance < SAME_OBJECT
        ]

    def _is_explained(self, view: View, sighting: np.void, matches: dict[int, int]) -> bool:
        """Whether it is in line with an object that has no sighting: its depth is then wrong."""
        rows = self._rows
        mine = (rows["name"] == sighting["name"]) & (rows["id"] > 0) & ~rows["missing"]
        mine[[*matches.values()]] = False
        offsets, ray = rows["position"][mine] - view.position, sighting["position"] - view.position
        along = offsets @ ray / (math.hypot(*ray) + 1e-9)
        reach = rows["size"][mine].max(1) / 2 + POSE_ERROR
        return bool((((offsets**2).sum(1) - along**2 < reach**2) & (along > 0)).any())

    def _new_rows(self, view: View, seen: np.ndarray) -> np.ndarray:
        rows = np.zeros(len(seen), OBJECT)
        rows[list(SIGHTING.names or ())] = seen
        rows["key"], self._last_key = (
            self._last_key + 1 + np.arange(len(seen)),
            self._last_key + len(seen),
        )
        rows["evidence"], rows["first_update"], rows["seen_from"] = (
            FIRST_EVIDENCE,
            self._updates,
            view.position,
        )
        rows["last_seen"] = rows["scored_at"] = view.seconds
        rows["picture"], rows["companions"] = None, [set() for _ in seen]
        return rows

    def _merge(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Of each pair of rows, the first stays where it is, and takes the older of the ids."""
        rows, gone = self._rows, set[int]()
        for kept, other in pairs:
            new, old = rows[kept], rows[other]
            if (
                gone & {kept, other}
                or old["key"] in new["companions"]
                or new["key"] in old["companions"]
            ):
                continue
            if old["id"] and old["slack"].any():
                self._closures.settle(rows, other, new["position"].copy())
            if old["id"] and not 0 < new["id"] < old["id"]:
                new["id"], new["key"], new["first_update"] = (
                    old["id"],
                    old["key"],
                    old["first_update"],
                )
            new["companions"] |= old["companions"]
            self.changes += int(old["id"] > 0)
            gone.add(other)
        if gone:
            self._rows = np.delete(rows, [*gone])

    def _judge(self, seconds: float) -> None:
        """Confirm, drop, or mark as missing. What has gone from one place may be in another."""
        rows = self._rows
        tentative = rows["id"] == 0
        lost = ~tentative & ~rows["missing"] & (rows["absence"] >= 1)
        rows["missing"] |= lost
        ready = [
            row
            for row in np.flatnonzero(tentative & (rows["evidence"] >= CONFIRMED)).tolist()
            if not self._is_taken(row)
            and (rows["evidence"][row] >= ODD_CONFIRMED or not self._is_odd(row))
        ]
        rows["id"][ready], self._last_id = (
            self._last_id + 1 + np.arange(len(ready)),
            self._last_id + len(ready),
        )
        stale = (rows["evidence"] <= 0) | (seconds - rows["last_seen"] > TENTATIVE_SECONDS)
        surplus = np.cumsum(tentative[::-1])[::-1] > MAX_TENTATIVE
        if (dropped := (rows["id"] == 0) & (stale | surplus)).any():
            self._rows = rows[~dropped]
        if ready or lost.any():
            self.changes += 1
            self._merge(self._moves())

    def _of_its_size(self, row: int) -> np.ndarray:
        lengths = self._rows["size"].max(1)
        return (lengths <= SIZE_RATIO * lengths[row]) & (lengths[row] <= SIZE_RATIO * lengths)

    def _is_odd(self, row: int) -> bool:
        namesakes = (self._rows["name"] == self._rows["name"][row]) & (self._rows["id"] > 0)
        return bool(namesakes.any() and not (namesakes & self._of_its_size(row)).any())

    def _is_taken(self, row: int) -> bool:
        """Whether a present object has its place: it is then a part of that, or a wrong name."""
        rows = self._rows
        distances = np.linalg.norm(rows["position"] - rows["position"][row], axis=1)
        reach = np.minimum(rows["size"].max(1), rows["size"][row].max()) / 2
        return bool(((distances < reach) & (rows["id"] > 0) & ~rows["missing"]).any())

    def _moves(self) -> Iterator[tuple[int, int]]:
        """Each missing object, with those of its name and size first seen after it was last."""
        rows = self._rows
        for old in sorted(
            np.flatnonzero(rows["missing"]), key=lambda row: -rows["last_update"][row]
        ):
            later = (rows["name"] == rows["name"][old]) & (
                rows["first_update"] > rows["last_update"][old]
            )
            yield from (
                (int(new), int(old))
                for new in np.flatnonzero(
                    later & self._of_its_size(int(old)) & (rows["id"] > 0) & ~rows["missing"]
                )
            )


def _plain(name: str) -> str:
    return " ".join(class_name(name).casefold().replace("_", " ").split())
