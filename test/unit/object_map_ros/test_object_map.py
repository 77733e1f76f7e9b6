"""A camera at the origin looks along z, at objects in front of a wall 4 m away."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from roomsight import Detections, InputError, ObjectMap
from roomsight_core.types.poses import pose_of

K = np.array([[250.0, 0, 160], [0, 250, 120], [0, 0, 1]])
RGB, SIZE, WALL = np.full((240, 320, 3), 90, np.uint8), 0.2, 4.0
LEFT, RIGHT = np.array([-0.5, 0, 2]), np.array([0.5, 0, 2])


class Robot:
    def __init__(self, object_map=None, seed=0):
        self.map, self.seconds = object_map or ObjectMap(), 0.0
        self._rng = np.random.default_rng(seed)

    def look(
        self, things, frames=15, at=(0, 0, 0), error=(0, 0, 0), depth=True, size=SIZE, **options
    ):
        """`things` are (name, position). One with no name is solid, but is not detected."""
        for _ in range(frames):
            picture, rows = np.full(RGB.shape[:2], WALL, np.float32), []
            for name, position in things:
                x, y, z = local = np.subtract(position, at) + self._rng.normal(0, 0.01, 3)
                box = (np.array([x, y, x, y]) + size / 2 * np.array([-1, -1, 1, 1])) / z
                box = box * 250 + [160, 120, 160, 120]
                x1, y1, x2, y2 = box.astype(int).clip(0)
                picture[y1:y2, x1:x2] = z
                rows += [(box, name, [*local, size, size, size])] if name else []
            boxes, names, solids = zip(*rows, strict=True) if rows else ([], [], [])
            found = Detections(
                np.reshape(boxes, (-1, 4)),
                self._rng.uniform(0.6, 0.9, len(rows)),
                list(names),
                np.reshape(solids, (-1, 6)) if depth else None,
            )
            self.seconds += 0.1
            pose = pose_of(np.add(at, error))
            self.map.update(
                found, pose, self.seconds, K, RGB, picture if depth else None, **options
            )
        return [(each.id, each.name, each.state) for each in self.map.objects]


def test_sightings_become_one_object_with_a_picture():
    robot = Robot()
    assert robot.look([("mug", LEFT)]) == [(1, "mug", "present")]
    (mug,) = robot.map.objects
    assert mug.position == pytest.approx(LEFT, abs=0.02)
    assert mug.size == pytest.approx([SIZE] * 3, abs=0.02)
    assert mug.last_seen == pytest.approx(1.5) and mug.picture.startswith(b"\xff\xd8")
    assert (np.linalg.eigvalsh(mug.covariance) > 0).all()


def test_false_detections_here_and_there_make_no_object():
    robot = Robot()
    for _ in range(10):
        assert not robot.look([("mug", LEFT)], frames=1)
        assert not robot.look([], frames=5)


def test_a_thing_of_another_size_needs_longer_and_is_not_the_one_that_has_gone():
    robot = Robot()
    robot.look([("mug", LEFT)])
    assert robot.look([("mug", RIGHT)], size=3 * SIZE) == [(1, "mug", "missing")]
    later = robot.look([("mug", RIGHT)], size=3 * SIZE, frames=30)
    assert later == [(1, "mug", "missing"), (2, "mug", "present")]


def test_two_alike_stay_two():
    pair = [("mug", LEFT), ("mug", np.add(LEFT, [0.22, 0, 0]))]
    robot = Robot()
    assert len(robot.look(pair)) == 2
    assert len(robot.look([pair[0], (None, pair[1][1])], frames=40)) == 2


@pytest.mark.parametrize(
    ("things", "at", "state"),
    [
        ([], (0, 0, 0), "missing"),
        ([(None, LEFT / 2)], (0, 0, 0), "present"),
        ([(None, LEFT)], (0, 0, 0), "present"),
        ([], (5, 0, 0), "present"),
    ],
    ids=["gone", "covered", "not detected", "out of view"],
)
def test_only_an_empty_place_makes_an_object_missing(things, at, state):
    (robot := Robot()).look([("mug", LEFT)])
    assert robot.look(things, frames=60, at=at) == [(1, "mug", state)]


@pytest.mark.parametrize("old_place_first", [True, False])
def test_a_moved_object_keeps_its_id(old_place_first):
    (robot := Robot()).look([("mug", LEFT)])
    far = np.add(LEFT, [6, 0, 0])
    for at in [(0, 0, 0), (6, 0, 0)][:: 1 if old_place_first else -1]:
        listed = robot.look([("mug", far)] if at[0] else [], at=at)
    assert listed == [(1, "mug", "present")]
    assert robot.map.objects[0].position == pytest.approx(far, abs=0.03)


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_loop_closure_leaves_no_duplicate(share):
    """The object was seen when the pose had gathered `share` of its final error."""
    drift, robot = np.array([0.5, 0, 0]), Robot()
    robot.look([("mug", LEFT)], error=share * drift, correction=np.eye(4))
    robot.look([], at=(8, 0, 0), error=drift, correction=np.eye(4))
    assert robot.look([("mug", LEFT)], correction=pose_of(-drift)) == [(1, "mug", "present")]
    assert robot.map.objects[0].position == pytest.approx(LEFT, abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_with_no_depth_motion_gives_a_position_and_an_honest_covariance(seed):
    robot = Robot(seed=seed)
    assert not robot.look([("mug", LEFT)], frames=30, depth=False)
    for x in np.linspace(0, -1.2, 40):
        listed = robot.look([("mug", LEFT)], frames=1, at=(x, 0, 0), depth=False)
    assert listed == [(1, "mug", "present")]
    error, spread = robot.map.objects[0].position - LEFT, np.array(robot.map.objects[0].covariance)
    assert np.linalg.norm(error) < 0.1 and error @ np.linalg.solve(spread, error) < 9
    assert spread[2, 2] > 4 * spread[1, 1]


def test_a_saved_map_goes_on_and_never_reuses_an_id(tmp_path):
    (first := Robot()).look([("Red mug", LEFT), ("jar", RIGHT)])
    assert first.map.forget("jar") == 1
    first.map.save(tmp_path / "map.json")
    second = Robot(ObjectMap.load(tmp_path / "map.json"))
    assert second.map.objects == first.map.objects == second.map.find("red_MUG")
    listed = second.look([("Red mug", LEFT), ("jar", RIGHT)])
    assert listed == [(1, "Red mug", "present"), (3, "jar", "present")]
    assert second.map.forget() == 2 and not second.map.objects


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_save_that_is_cut_short_leaves_the_old_map(tmp_path, monkeypatch, step):
    (robot := Robot()).look([("mug", LEFT)])
    robot.map.save(tmp_path / "map.json")
    robot.look([("mug", LEFT), ("jar", RIGHT)])

    def killed(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, step, killed)
    with pytest.raises(KeyboardInterrupt):
        robot.map.save(tmp_path / "map.json")
    assert [each.name for each in ObjectMap.load(tmp_path / "map.json").objects] == ["mug"]


@pytest.mark.parametrize(
    ("text", "cause"), [("{", "cannot be read"), (json.dumps({"format": 2}), "newer roomsight")]
)
def test_a_file_that_is_no_map_is_refused(tmp_path, text, cause):
    (tmp_path / "map.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        ObjectMap.load(tmp_path / "map.json")


def test_a_stored_map_of_format_1_opens():
    mug, jar = ObjectMap.load(Path(__file__).parents[2] / "data/map-1.json").objects
    assert (mug.id, mug.name, mug.state, jar.state) == (1, "mug", "present", "missing")
    assert mug.position == pytest.approx(LEFT, abs=0.02) and mug.picture
