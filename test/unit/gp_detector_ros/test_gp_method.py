import numpy as np
import pytest
import shapely
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchvision.ops import roi_align

from gp_detector_ros import anchors, heads
from gp_detector_ros.priors import Priors, centre_cross_depth
from gp_detector_ros.roi_sampling import BACKGROUND, DROPPED, RoiSampler
from gp_detector_ros.settings import settings_for
from gp_detector_ros.views import View, Views
from roomsight_core.datasets.examples import Example, TrainingData
from roomsight_core.inference.depth_features import depth_features
from roomsight_core.inference.input_size import InputSize
from roomsight_core.types.boxes import as_boxes, sizes
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import GroundTruth

SEEDS = st.integers(0, 10**6)


def fitted(shapes, tolerance=1e-4, depth=None):
    """Priors for one class, from a picture that is half the paper's frame."""
    truth = GroundTruth([[0, 0, w / 2, h / 2] for w, h in shapes], ["a"] * len(shapes))
    frame = Frame(np.zeros((300, 400, 3), np.uint8), "", truth, depth)
    return Priors.fit(TrainingData(["a"], [Example(frame)], []), tolerance)


def test_anchors_lie_on_the_mesh_within_equation_4():
    sides = anchors.mesh_sides([64, 1, 2, 4, 8, 16, 32], stride=16, short_side=600)
    assert sides == [16, 32, 64, 128, 256]
    widths, heights = anchors.mesh(sides).T
    np.testing.assert_allclose(np.sqrt(widths * heights), np.repeat(sides, 3))
    np.testing.assert_allclose(heights / widths, [0.5, 1, 2] * 5)
    with pytest.raises(InputError, match="anchor_scales"):
        anchors.mesh_sides([1], 16, 600)


@given(SEEDS, st.integers(1, 30), st.sampled_from([0, 1e-4, 2e-3]))
def test_equation_6_agrees_with_shapely_and_with_plain_geometry(seed, count, tolerance):
    rng = np.random.default_rng(seed)
    shapes, rois = rng.integers(10, 200, (count, 2)) * 2.0, rng.uniform(1, 500, (100, 2))
    hull = shapely.MultiPoint(shapes).convex_hull
    distances = np.array([hull.distance(shapely.Point(roi)) for roi in rois])
    allowed = max(tolerance * hull.area, 0.1 * np.median(shapes))
    passes = fitted(shapes, tolerance).near_hull(rois, np.zeros(100, int))
    assert passes.tolist() == (distances <= allowed).tolist()
    # The distance to a convex set is the widest gap in any direction.
    angles = np.linspace(0, 2 * np.pi, 2000)
    directions = np.stack([np.cos(angles), np.sin(angles)])
    gaps = (rois @ directions - (shapes @ directions).max(0)).max(1)
    assert (passes == (gaps <= allowed))[np.abs(gaps - allowed) > 1].all()


def test_the_centre_cross_ignores_the_rest_of_the_box_and_holes():
    depth = np.full((100, 100), 5000, np.uint16)
    depth[50, 30:70] = depth[30:70, 50] = 2000
    depth[40:55, 50] = depth[:20, :20] = 0
    values = centre_cross_depth(as_boxes([[10, 10, 91, 91], [0, 0, 20, 20]]), depth)
    np.testing.assert_array_equal(values, [2, np.nan])


@pytest.mark.parametrize(
    ("hull", "depth_limit", "metres", "labels"),
    [
        (False, False, 9, [1, 1, BACKGROUND]),
        (True, False, 9, [1, DROPPED, BACKGROUND]),
        (False, True, 9, [DROPPED, DROPPED, BACKGROUND]),
        (False, True, 2, [1, 1, BACKGROUND]),
        (False, True, 0, [1, 1, BACKGROUND]),
    ],
)
def test_an_roi_that_fails_a_prior_is_dropped_not_background(hull, depth_limit, metres, labels):
    priors = fitted([(100, 100), (104, 104)], depth=np.full((300, 400), 3.0))
    truth, depth = as_boxes([0, 0, 50, 50]), np.full((300, 400), float(metres))
    view = View(None, truth, np.array([1]), np.array([2, 2]), depth, None)
    rois = as_boxes([[0, 0, 53, 50], [0, 0, 80, 50], [0, 0, 200, 200]])
    assert RoiSampler(priors, hull, depth_limit, 8).labels(rois, view)[0].tolist() == labels


@given(st.integers(0, 60), st.integers(0, 60))
def test_a_quarter_of_the_batch_at_most_is_foreground(hits, misses):
    view = View(None, as_boxes([0, 0, 50, 50]), np.array([1]), np.ones(2), None, None)
    proposals = as_boxes([[0, 0, 52, 52]] * hits + [[90, 90, 99, 99]] * misses)
    refinement = RoiSampler(fitted([(50, 50)]), True, False, 32)
    rois, labels, _ = refinement.sample(np.random.default_rng(0), proposals, view)
    assert len(rois) == 32
    assert (labels == 1).sum() == min(8, hits + 1)
    assert (labels == BACKGROUND).sum() == min(misses, 32 - (labels == 1).sum())


@given(SEEDS)
def test_zoom_changes_neither_paper_sizes_nor_metric_sizes(seed):
    rgb, depth = np.zeros((300, 400, 3), np.uint8), np.full((300, 400), 4000, np.uint16)
    depth[130:170, 150:230] = 2000
    frame = Frame(rgb, "", GroundTruth([150, 130, 230, 170], ["a"]), depth)
    size = InputSize(long_side=320, multiple=16, depth_stride=8)
    view = Views(["a"], size, (320, 240), True)(np.random.default_rng(seed), Example(frame))
    np.testing.assert_allclose(sizes(view.boxes) * view.to_paper, [[160, 80]], rtol=1e-4)
    assert centre_cross_depth(view.boxes, view.depth).tolist() == [2]
    deployed = size.inputs(frame)["geometry"][0]
    assert deployed.shape == view.geometry.shape
    wall = [np.median(cells[cells[..., 0] > 0, 1]) for cells in (view.geometry, deployed)]
    zoom = np.sqrt(sizes(view.boxes).prod() / (64 * 32))
    assert wall[0] + np.log(zoom) == pytest.approx(wall[1], abs=0.25)


def test_geometry_finds_the_floor_under_a_tilted_camera():
    camera, tilt = (
        PinholeCamera(np.array([[300, 0, 160], [0, 300, 120], [0, 0, 1.0]]), 320, 240),
        0.5,
    )
    down = ((np.arange(30) + 0.5) * 8 - 120) / 300 * np.cos(tilt) + np.sin(tilt)
    cells = depth_features(np.tile(1.2 / down[:, None], (1, 40)).astype(np.float32), camera, 8)
    assert np.abs(cells[1:-1, 1:-1, 3] - 1).max() < 0.01
    assert np.ptp(cells[..., 2]) < 0.1


def test_light_pooling_is_roi_align_on_a_smooth_map():
    ramp = torch.arange(20.0)[:, None] * 3 + torch.arange(30.0)
    features, rois = (
        torch.stack([ramp, -ramp])[None],
        torch.tensor([[2.0, 3, 12, 8], [5, 5, 8, 15]]),
    )
    pooled = heads.pool(
        features, (rois[None, :, :2] + rois[:, 2:]) / 2, rois[None, :, 2:] - rois[:, :2]
    )
    expected = roi_align(features, [rois], heads.GRID, aligned=True)
    torch.testing.assert_close(pooled[0].permute(0, 3, 1, 2), expected)


def test_the_paper_presets_carry_the_papers_settings():
    plain, deep = (settings_for(kind, "resnet101", {}) for kind in ("gp-faster", "dgp-faster"))
    assert (plain.hull_tolerance, plain.depth_limit) == (1e-4, False)
    assert (deep.hull_tolerance, deep.depth_limit, deep.depth_input) == (2e-4, True, False)
    assert (deep.rpn_batch, deep.roi_batch, deep.train_proposals) == (512, 256, (24_000, 4000))
