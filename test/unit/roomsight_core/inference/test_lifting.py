import numpy as np
import pytest

from roomsight_core.inference.lifting import lift
from roomsight_core.scene.room import products
from roomsight_core.scene.sensor import sensed
from roomsight_core.scene.shots import pass_by, visible_centre
from roomsight_core.types.boxes import as_boxes
from roomsight_core.types.camera import PinholeCamera

K = PinholeCamera(np.array([[500, 0, 319.5], [0, 500, 179.5], [0, 0, 1]]), 640, 360)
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
    np.testing.assert_allclose(lift(BOX, depth, K), [[0.15, 0, 1.5, 0.3, 0.3, 0.02]], atol=1e-3)


@pytest.mark.parametrize("value", [0, np.nan, np.inf, -np.inf])
def test_no_known_depth_gives_no_3d(value):
    assert np.isnan(lift(BOX, scene((*SOLID[:4], value)), K)).all()


@pytest.mark.parametrize("thing", products(), ids=lambda thing: thing.name)
def test_a_noisy_camera_places_objects_within_5_cm_at_2_m(thing):
    rng = np.random.default_rng(0)
    for frame in (frame for _ in range(4) for frame in pass_by(rng, thing, 4)):
        solid = lift(frame.truth.boxes, sensed(rng, frame.depth), frame.camera)
        assert np.linalg.norm(solid[0, :3] - visible_centre(frame, 0)) < 0.05
