import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from roomsight_core.inference.tracking import Tracker
from roomsight_core.types.detections import Detections


def at(*xs):
    return Detections([[x, 0, x + 40, 40] for x in xs], [1] * len(xs), ["mug"] * len(xs))


@given(st.integers(0, 10**6), st.floats(-25, 25))
def test_ids_survive_motion_jitter_gaps_and_order(seed, speed):
    rng, tracker, seen = np.random.default_rng(seed), Tracker(), set()
    for frame in range(40):
        present = [thing for thing in rng.permutation(3) if frame < 5 or rng.random() > 0.2]
        xs = [100 * thing + speed * frame + rng.normal(0, 1.5) for thing in present]
        seen |= set(zip(present, tracker.update(at(*xs), frame).track_ids, strict=True))
    assert len(seen) == len({track for _, track in seen}) == 3


def test_an_id_is_new_after_a_long_absence():
    tracker = Tracker()
    ids = [
        tracker.update(at(0) if n in (0, 30) else at(), n * 10**9 // 30).track_ids
        for n in range(31)
    ]
    assert (ids[0], ids[30]) == ([1], [2])


def test_no_id_is_used_twice_and_tracks_age_by_time():
    tracker, second = Tracker(), 10**9

    def ids(stamp, *xs):
        return tracker.update(at(*xs), stamp).track_ids.tolist()

    assert ids(9 * second, 0, 300) == [1, 2]
    assert ids(9 * second - 1, 300) == [2]
    assert ids(10 * second, 300) == [2]  # a camera at 1 Hz
    assert ids(3600 * second, 300) == [3]
    assert ids(0, 300) == [4]  # a bag loops
