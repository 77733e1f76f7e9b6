"""The object map in rendered rooms, with pose noise and a 0.5 m loop closure.

python benchmarks/object_map.py MODEL [FIRST_SEED [COUNT]]: MODEL knows the six rendered products,
and if there is none, DUNet is trained there on other rendered rooms.
After the closure one object has moved, one has gone and one is covered; two others are alike.
With no argument, it times updates and watches the memory for an hour of frames.
"""

import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import psutil

import roomsight
from roomsight_core.datasets.writing import write_split
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.scene import textures
from roomsight_core.scene.room import Placed, Thing, furnish, products
from roomsight_core.scene.shots import snapshots
from roomsight_core.scene.tour import tour
from roomsight_core.types.poses import pose_of

LAP, FPS, DRIFT = 100, 5, 0.5  # frames; a second; metres
NEAR = 0.25  # metres from an object's middle, of which about 0.1 is to its surface


def rooms(rng):
    """Before and after, and the names of the moved, the removed and the covered object."""
    things = [products(6)[index] for index in rng.permutation(6)]
    placeholder = replace(things[0], name="spare")
    room = furnish(rng, [*things, things[-1], placeholder], look_alikes=2)
    spare, (moved, removed, covered) = (
        room.find("spare"),
        (room.find(each.name) for each in things[:3]),
    )
    before = [each for each in room.contents if each is not spare]
    lid = Thing(covered.thing.size + 0.1, [textures.material(rng)] * 6)
    after = [each for each in before if each is not moved and each is not removed]
    after += [replace(moved, foot=spare.foot), Placed(lid, covered.foot, covered.yaw)]
    return (
        replace(room, contents=before),
        replace(room, contents=after),
        [each.name for each in things[:3]],
    )


def matched(objects, room):
    """For each named thing in the room, the present objects that are at it."""
    return [
        (
            placed.thing.name,
            [
                each
                for each in objects
                if (each.name, each.state) == (placed.thing.name, "present")
                and np.linalg.norm(each.position - placed.middle) < NEAR
            ],
        )
        for placed in room.contents
        if placed.thing.name
    ]


def train(model):
    things, rng = products(6), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        frames = islice(snapshots(rng, things), 600)
        write_split(frames, [thing.name for thing in things], Path(folder, "train"))
        roomsight.train("dunet", folder, model, steps=2500)


def trial(model, seed, folder):
    rng = np.random.default_rng(seed)
    before, after, (moved, removed, covered) = rooms(rng)
    frames = tour(rng, [before, before], LAP, DRIFT)
    write_bag(
        (each for each, _ in zip(frames, range(LAP + LAP // 5), strict=False)),
        folder / "a.mcap",
        FPS,
    )
    write_bag(tour(rng, [after], LAP), folder / "b.mcap", FPS)
    first, second = (
        roomsight.make_map(model, folder / bag, folder / "map.json").objects
        for bag in ("a.mcap", "b.mcap")
    )
    found, later = matched(first, before), matched(second, after)
    ids = {name: {each.id for each in at} for name, at in found}

    def states(name):
        return [each.state for each in second if each.name == name]

    return Counter(
        objects=len(found),
        mapped_once=sum(len(at) == 1 for _, at in found),
        invented=len(first) - sum(bool(at) for _, at in found),
        invented_later=max(0, len(second) - len(found)),
        rooms=1,
        moved_with_its_id=len(ids[moved] & {each.id for each in dict(later)[moved]})
        == len(states(moved))
        == 1,
        removed_is_missing=states(removed) == ["missing"],
        covered_is_present=states(covered) == ["present"],
    )


def scale():
    """An hour at 30 fps in a hall of 500 objects, with a false detection in every frame."""
    rng, object_map = np.random.default_rng(0), roomsight.ObjectMap()
    places = np.column_stack([np.indices((25, 20)).reshape(2, -1).T * 0.8, np.full(500, 2.0)])
    camera, rgb = (
        np.array([[500.0, 0, 320], [0, 500, 240], [0, 0, 1]]),
        np.zeros((480, 640, 3), np.uint8),
    )
    depth, seconds, memory = np.full((480, 640), 2000, np.uint16), [], []
    for index in range(108_000):
        position = np.array([index / 30 % 20, index // 600 % 20 * 0.8, 0])
        rows = np.flatnonzero((np.abs(places - position)[:, :2] < (1.1, 0.7)).all(1))
        points = np.vstack([places[rows] - position, [*rng.uniform(-1, 1, 2), rng.uniform(1, 1.8)]])
        names, boxes = (
            [f"class {row % 50}" for row in [*rows, index]],
            np.column_stack([points, np.full_like(points, 0.15)]),
        )
        found = roomsight.Detections(
            np.zeros((len(names), 4)), rng.uniform(0.5, 1, len(names)), names, boxes
        )
        start = time.perf_counter()
        object_map.update(found, pose_of(position), index / 30, camera, rgb, depth, np.eye(4))
        seconds.append(time.perf_counter() - start)
        if index % 18_000 == 17_999:
            memory.append(round(psutil.Process().memory_info().rss / 1e6))
            seconds.clear() if index < 100_000 else None
    p50, p99 = 1000 * np.percentile(seconds, [50, 99])
    print(
        f"{len(object_map.objects)} objects: an update takes {p50:.2f} ms, p99 {p99:.2f}; "
        f"MB every 10 minutes: {memory}"
    )


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(scale())
    first, count = map(int, [*sys.argv[2:], *["100", "10"][len(sys.argv) - 2 :]])
    if not Path(sys.argv[1]).exists():
        train(sys.argv[1])
    total = Counter()
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as scratch:
            total.update(result := trial(sys.argv[1], seed, Path(scratch)))
        print(seed, *map(int, result.values()), flush=True)
    print(dict(total))
