from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from rosbags.convert import convert

from roomsight.report.runs import quality
from roomsight_core.datasets.sources import bag_frames
from roomsight_core.io.bags import writing
from roomsight_core.io.bags.playback import Playback, timetable
from roomsight_core.io.bags.reading import Bag
from roomsight_core.messages.images import to_depth, to_rgb
from roomsight_core.messages.serialization import peek_stamp
from roomsight_core.scene.room import products
from roomsight_core.scene.shots import walk
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError
from roomsight_core.types.poses import Transform, yaw_quaternion


@pytest.fixture(scope="module")
def frames():
    return list(islice(walk(np.random.default_rng(0), products(), 30), 4))


@pytest.fixture(scope="module")
def recording(frames, tmp_path_factory):
    path = tmp_path_factory.mktemp("bags") / "walk"
    writing.write_bag(frames, path, fps=10)
    return path


def test_a_bag_holds_colour_depth_camera_and_truth(recording, frames):
    bag = Bag(recording)
    topics = [bag.records(t) for t in (bag.topic, writing.DEPTH_TOPIC, writing.INFO_TOPIC)]
    for frame, truth, colour, depth, info in zip(
        frames, bag.truth().values(), *topics, strict=True
    ):
        assert np.array_equal(to_rgb(colour.message), frame.rgb)
        np.testing.assert_allclose(to_depth(depth.message) / 1000, frame.depth, atol=0.001)
        assert np.array_equal(info.message.k.reshape(3, 3), frame.camera.matrix)
        assert list(truth) == list(frame.truth) != []


def test_frames_between_those_wanted_keep_only_their_transforms(frames, tmp_path):
    poses = [Transform("map", "eye", 0, np.array([x, 0, 0.0]), yaw_quaternion(0)) for x in range(4)]
    moving = (replace(each, transforms=[pose]) for each, pose in zip(frames, poses, strict=True))
    writing.write_bag(moving, tmp_path / "a", fps=10)
    whole, some = (list(bag_frames(Bag(tmp_path / "a"), True, True, gap)) for gap in (0, 0.2))
    assert [bool(each.rgb.size or each.camera) for each in some] == [True, False, True, False]
    assert sum(len(each.transforms) for each in some) == 4
    for one, other in zip(whole[::2], some[::2], strict=True):
        assert np.array_equal(one.rgb, other.rgb) and np.array_equal(one.depth, other.depth)


@pytest.mark.parametrize(("name", "storage"), [("old.bag", "sqlite3"), ("sqlite", "sqlite3")])
def test_ros1_and_sqlite_bags_read_alike(recording, frames, tmp_path, name, storage):
    convert([recording], tmp_path / name, storage, 8, None, "file", None, None, [], [], [], [])
    bag = Bag(tmp_path / name)
    assert [to_rgb(record.message).tobytes() for record in bag.records()] == [
        frame.rgb.tobytes() for frame in frames
    ]
    assert len(bag.truth()) == len(frames)


@pytest.mark.parametrize(("fps", "period"), [(None, 0.1), (50, 0.02)])
def test_the_timetable_runs_evenly_across_loops(recording, fps, period):
    table = list(timetable(Bag(recording), fps, loops=2))
    assert [entry.role for entry in table] == ["camera_info", "depth", "image"] * 8
    due, _, cdrs, sent = zip(*table[2::3], strict=True)
    stamps = [peek_stamp(cdr) for cdr in cdrs]
    assert stamps == [peek_stamp(entry.cdr) for entry in table[1::3]]
    assert due == pytest.approx(np.arange(8) * period)
    assert (np.diff(stamps) > 0).all()
    assert [frame.index for frame in sent] == [0, 1, 2, 3] * 2


def test_dropped_frames_are_misses(recording):
    bag = Bag(recording)
    truth, sent = bag.truth(), [entry.frame for entry in timetable(bag, None, 1) if entry.frame]
    for frame in sent[1:]:
        frame.found = Detections.of(
            [(box, 1, name) for box, name, _ in truth[frame.bag_stamp].required]
        )
    figures = quality(Playback(sent), 0.5, truth, None)
    assert figures["fn"] == len(truth[sent[0].bag_stamp].required.names) > 0
    assert figures["fp"] == 0 and figures["map50"] < 1


def test_bad_bags_are_named(recording, tmp_path):
    whole = next(recording.glob("*.mcap")).read_bytes()
    (tmp_path / "cut.mcap").write_bytes(whole[:100])
    with pytest.raises(InputError, match=r"cut\.mcap: no colour image topic"):
        Bag(tmp_path / "cut.mcap")
    with pytest.raises(InputError, match=f"choose with `topic` from {writing.COLOUR_TOPIC}"):
        Bag(recording, "/other")
