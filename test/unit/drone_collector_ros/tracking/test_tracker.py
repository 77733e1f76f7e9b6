import numpy as np
import pytest

from drone_collector_ros.tracking.tracker import Tracker
from roomsight_core.motion.patch import Pyramid
from roomsight_core.scene import captures
from roomsight_core.scene.render import render
from roomsight_core.scene.room import furnish, products
from roomsight_core.scene.viewpoint import Viewpoint
from roomsight_core.types.boxes import iou

THING = products()[1]
ROOM = furnish(np.random.default_rng(21), [THING], look_alikes=0)


@pytest.fixture(autouse=True)
def small_pictures(monkeypatch):
    monkeypatch.setattr(captures, "SIZE", (320, 240))


def followed(frames):
    """Each later frame's status, and the IoU with the truth, which is 0 when out of sight."""
    first = next(frames)
    tracker, statuses, fits = Tracker(Pyramid(first.rgb), first.truth.boxes[0]), [], []
    for frame in frames:
        seen = tracker.update(Pyramid(frame.rgb))
        statuses.append(seen.status)
        fits.append(iou(seen.box, frame.truth.boxes[0]) if frame.truth.names else 0)
    return np.array(statuses), np.array(fits)


@pytest.mark.slow
def test_it_stays_on_an_object_that_turns_right_round():
    statuses, fits = followed(captures.orbit(ROOM, THING.name, 360))
    assert set(statuses) == {"tracking"}
    assert fits.mean() > 0.75


def test_the_same_frames_give_the_same_boxes_wherever_they_lie_in_memory():
    frames, fits, ballast = list(captures.orbit(ROOM, THING.name, 8, laps=0.02)), set(), []
    for run in range(8):
        ballast.append(np.empty(1007 * run, np.uint8))
        fits.add(followed(iter(frames))[1].tobytes())
    assert len(fits) == 1


def test_it_follows_scale():
    middle = ROOM.find(THING.name).middle
    views = (
        Viewpoint.looking(middle + distance * np.array([1, 0, 0.3]), middle, 320, 240)
        for distance in np.geomspace(1.8, 0.6, 90)
    )
    assert followed(render(ROOM, camera) for camera in views)[1][-1] > 0.75


@pytest.mark.parametrize("event", ["away", "covered"])
def test_it_knows_when_it_is_lost_and_finds_the_object_again(event):
    walker = captures.figure(np.random.default_rng(0))
    statuses, fits = followed(
        captures.look_away(ROOM, THING.name, 150)
        if event == "away"
        else captures.crossing(ROOM, THING.name, 100, walker)
    )
    assert "lost" in statuses
    assert fits[statuses == "tracking"].min() > 0.1
    assert statuses[-1] == "tracking" and fits[-1] > 0.6


def test_a_twin_that_passes_makes_it_ambiguous_before_it_can_swap():
    room = captures.with_distractor(ROOM, THING.name, (0, 0.4))
    statuses, fits = followed(captures.orbit(room, THING.name, 180, laps=0.4))
    assert statuses[-1] == "ambiguous"
    assert fits[statuses == "tracking"].min() > 0.3
