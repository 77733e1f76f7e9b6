import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import roomsight
from roomsight_core.boxes import as_boxes
from roomsight_core.detections import Detections
from roomsight_core.inference.lifting import lift
from roomsight_core.inference.tracking import Tracker
from roomsight_core.scene.room import products
from roomsight_core.scene.sensor import sensed
from roomsight_core.scene.shots import pass_by, visible_centre

K = np.array([[500, 0, 319.5], [0, 500, 179.5], [0, 0, 1]])
BOX = as_boxes([320, 130, 420, 230])


def scene(*patches):
    """A wall at 3 m, then each (x1, y1, x2, y2, metres)."""
    depth = np.full((360, 640), 3.0, np.float32)
    for x1, y1, x2, y2, metres in patches:
        depth[y1:y2, x1:x2] = metres
    return depth


SOLID = (320, 130, 420, 230, 1.5)


@pytest.mark.parametrize(
    "depth",
    [
        scene(SOLID),
        (scene(SOLID) * 1000).astype(np.uint16),
        scene(SOLID)[::4, ::4],
        scene(SOLID, (360, 170, 380, 190, np.nan)),
        scene(SOLID, (328, 138, 412, 222, 3.0)),
        scene(SOLID, (340, 0, 395, 360, 0.6)),
        scene((0, 0, 640, 360, 1.5), (330, 140, 345, 155, 0.4)),
    ],
    ids=["metres", "millimetres", "coarse", "centre hole", "hollow", "pole in front", "on a wall"],
)
def test_the_box_takes_the_objects_own_depth(depth):
    np.testing.assert_allclose(
        lift(BOX, (640, 360), depth, K), [[0.15, 0, 1.5, 0.3, 0.3, 0.02]], atol=1e-3
    )


@pytest.mark.parametrize("value", [0, np.nan, np.inf, -np.inf])
def test_no_known_depth_gives_no_3d(value):
    assert np.isnan(lift(BOX, (640, 360), scene((*SOLID[:4], value)), K)).all()


@pytest.mark.parametrize("thing", products(), ids=lambda thing: thing.name)
def test_a_noisy_camera_places_objects_within_5_cm_at_2_m(thing):
    rng = np.random.default_rng(0)
    for frame in (frame for _ in range(4) for frame in pass_by(rng, thing, 4)):
        solid = lift(frame.truth.boxes, (640, 360), sensed(rng, frame.depth), frame.camera)
        assert np.linalg.norm(solid[0, :3] - visible_centre(frame, 0)) < 0.05


def test_the_detector_gives_3d_only_with_a_calibrated_camera(model, photo):
    detector, depth = roomsight.Detector(model), scene()
    found = detector(photo, depth, K)
    assert found.boxes_3d[:, 2].tolist() == [3] * len(found)
    assert found[1:].boxes_3d.shape == (len(found) - 1, 6)
    assert detector(photo * 0, depth, K).boxes_3d.shape == (0, 6)
    assert detector(photo, depth).boxes_3d is detector(photo, depth, K * 0).boxes_3d is None
    with pytest.raises(roomsight.InputError, match="not aligned"):
        detector(photo, depth.T, K)


def at(*xs):
    return Detections([[x, 0, x + 40, 40] for x in xs], [1] * len(xs), ["mug"] * len(xs))


@given(st.integers(0, 10**6), st.floats(-25, 25))
def test_ids_survive_motion_jitter_gaps_and_order(seed, speed):
    rng, tracker, seen = np.random.default_rng(seed), Tracker(), set()
    for frame in range(40):
        present = [thing for thing in rng.permutation(3) if frame < 5 or rng.random() > 0.2]
        xs = [100 * thing + speed * frame + rng.normal(0, 1.5) for thing in present]
        seen |= set(zip(present, tracker.update(at(*xs), frame), strict=True))
    assert len(seen) == len({track for _, track in seen}) == 3


def test_ids_are_new_after_a_long_absence_and_start_again_when_time_goes_back():
    tracker = Tracker()
    ids = [tracker.update(at(0) if frame in (0, 30) else at(), frame) for frame in range(31)]
    assert (ids[0], ids[30], tracker.update(at(0), 0)) == ([1], [2], [1])
