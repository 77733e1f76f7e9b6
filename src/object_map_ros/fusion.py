"""What one view does to the objects that it shows, and to those that it should have shown."""

from __future__ import annotations

import numpy as np

from object_map_ros.view import View
from roomsight_core.inference.lifting import RANGE_ERROR
from roomsight_core.io.images import encode_jpeg, shrunk
from roomsight_core.types.boxes import share_inside, sizes

MAX_STEP = 0.25  # seconds that one frame can stand for
EVIDENCE_RATE = 4.0  # a second, gained while detected, and lost while plain to see but not
CARRIED_SECONDS = 1.0  # a score that repeats for less is one pass's box, carried
MAX_WEIGHT = 100  # sightings in a mean, so that it follows a drifting pose
# Seconds of looking before an object is missing: if the camera sees well past its place, if it
# sees only a little past, and if something of another name is detected there.
GONE_SECONDS, PROBABLY_GONE_SECONDS, REPLACED_SECONDS = 0.7, 4.0, 4.0
DEPTH_SLACK = 0.03  # metres
BEST_DISTANCE = 0.8  # metres along the floor, to be seen from again
PICTURE_SIDE, PICTURE_CONTEXT, BETTER_PICTURE = 96, 1.3, 1.25  # pixels; times the box; times


def fuse(rows: np.ndarray, seen: np.ndarray, view: View) -> None:
    """Each of `rows` with its sighting."""
    elapsed, since_scored = (
        np.abs(view.seconds - rows[name]) for name in ("last_seen", "scored_at")
    )
    fresh = seen["score"] != rows["last_score"]
    repeated = elapsed.clip(max=MAX_STEP) * (since_scored > CARRIED_SECONDS)
    # A slow detector's pass stands for more, if the box was carried all the way to it.
    earned = np.minimum(since_scored, np.where(elapsed <= MAX_STEP, 2 * MAX_STEP, MAX_STEP))
    rows["evidence"] += EVIDENCE_RATE * np.where(fresh, earned, repeated)
    rows["scored_at"][fresh], rows["last_score"] = view.seconds, seen["score"]
    rows["weight"] = np.minimum(rows["weight"] + 1, MAX_WEIGHT)
    share = 1 / rows["weight"]
    # The mean of the information and not its sum: sightings share their errors, so a hundred of
    # them are hardly surer than one.
    old, new = (
        part[:, None, None] * np.linalg.inv(each["covariance"])
        for part, each in ((1 - share, rows), (share, seen))
    )
    rows["covariance"] = np.linalg.inv(old + new)
    rows["position"] += (
        rows["covariance"] @ new @ (seen["position"] - rows["position"])[..., None]
    )[..., 0]
    rows["size"] += share[:, None] * (seen["size"] - rows["size"])
    rows["score"] += share * (seen["score"] - rows["score"])
    rows["missing"], rows["absence"], rows["last_seen"] = False, 0, view.seconds
    now, before = (
        np.abs(np.linalg.norm((rows["position"] - place)[:, :2], axis=1) - BEST_DISTANCE)
        for place in (view.position, rows["seen_from"])
    )
    rows["seen_from"][now <= before] = view.position


def take_pictures(rows: np.ndarray, view: View) -> None:
    """Of those that look larger and surer than in the picture that they have."""
    shown, boxes, _ = view.boxes(rows["position"], PICTURE_CONTEXT * rows["size"].max(1))
    if not view.camera:
        return
    merits = (
        rows["last_score"][shown]
        * sizes(boxes).min(1).clip(max=2 * PICTURE_SIDE)
        * share_inside(boxes, *view.camera.size) ** 4
    )
    better = np.flatnonzero(merits > BETTER_PICTURE * rows["picture_merit"][shown])
    if len(better) and (rgb := view.picture()) is not None:
        for index in better:
            x1, y1, x2, y2 = (
                (boxes[index] * len(rgb) / view.camera.height).round().astype(int).clip(0)
            )
            if (part := rgb[y1:y2, x1:x2]).size:
                rows["picture"][shown[index]] = encode_jpeg(shrunk(part, PICTURE_SIDE), 80)
                rows["picture_merit"][shown[index]] = merits[index]


def note_absences(
    objects: np.ndarray, unseen: np.ndarray, seen: np.ndarray, view: View, step: float
) -> None:
    """`unseen` is a mask of the objects that have no sighting among `seen`."""
    rows, z, behind = view.clearance(objects["position"], np.median(objects["size"], 1))
    rows, z, behind = (each[unseen[rows]] for each in (rows, z, behind))
    half, noise = objects["size"][rows].min(1) / 2, DEPTH_SLACK + RANGE_ERROR * z**2
    uncovered = ~(behind < -2 * half - noise)
    objects["evidence"][rows] -= EVIDENCE_RATE * step * uncovered
    offsets = objects["position"][rows, None] - seen["position"]
    there = (offsets**2).sum(2) < (half[:, None] + DEPTH_SLACK) ** 2
    replaced = (there & (objects["name"][rows, None] != seen["name"])).any(1) & np.isfinite(behind)
    surely = (behind > half + noise) & ~objects["slack"][rows].any(1)
    seconds = np.select(
        [surely, behind > noise, replaced],
        [GONE_SECONDS, PROBABLY_GONE_SECONDS, REPLACED_SECONDS],
        np.inf,
    )
    objects["absence"][rows] += step / seconds
