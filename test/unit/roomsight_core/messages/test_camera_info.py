"""A box at a known depth must have its true place and size, whatever CameraInfo describes."""

import cv2
import numpy as np
import pytest

from bags import GREY, stamped, write_messages
from roomsight_core.datasets.sources import read_frames
from roomsight_core.inference.lifting import lift
from roomsight_core.messages.camera_info import camera_info_message
from roomsight_core.messages.images import image_message
from roomsight_core.types.camera import PinholeCamera

CORNERS = np.array([[0.3, 0.1, 2], [0.6, 0.4, 2]])


def camera_matrix(focal, x, y):
    return np.array([[focal, 0, x], [0, focal, y], [0, 0, 1.0]])


PICTURE = camera_matrix(80, 32, 24)
"""Of the 64x48 picture that is published."""
BARREL = np.array([-0.4, 0.1, 0, 0, 0])


def cropped(info):
    info.width, info.height, info.k = 128, 96, camera_matrix(80, 64, 48).ravel()
    vars(info.roi).update(x_offset=32, y_offset=24, width=64, height=48)


def cropped_and_binned(info):
    info.width, info.height, info.k = 400, 200, camera_matrix(160, 164, 58).ravel()
    vars(info.roi).update(x_offset=100, y_offset=10, width=128, height=96)
    info.binning_x = info.binning_y = 2


def rectified(info):
    info.k, info.d = camera_matrix(100, 30, 25).ravel(), BARREL


def distorted(info):
    info.d, info.p = BARREL, np.column_stack([camera_matrix(70, 32, 24), np.zeros(3)]).ravel()


def fisheye(info):
    info.distortion_model, info.d = "equidistant", np.array([-0.1, 0, 0, 0])


@pytest.mark.parametrize("change", [cropped, cropped_and_binned, rectified, distorted, fisheye])
def test_the_3d_box_is_true(tmp_path, change):
    info = camera_info_message(stamped(0), PinholeCamera(PICTURE, 64, 48), (64, 48))
    change(info)
    project = cv2.fisheye.projectPoints if change is fisheye else cv2.projectPoints
    lens = info.d if change in (distorted, fisheye) else np.zeros(5)
    (x1, y1, z), (x2, y2, _), (x, y, _) = *CORNERS, CORNERS.mean(0)
    edges = np.array([[[x1, y, z], [x, y1, z], [x2, y, z], [x, y2, z]]])
    pixels = project(edges, np.zeros(3), np.zeros(3), PICTURE, lens)[0].reshape(4, 2)
    rows = [
        ("/eye/camera_info", info),
        ("/eye/depth", image_message(stamped(0), np.full((48, 64), 2000, "u2"), "16UC1")),
        (
            "/eye/image_rect_color" if change is rectified else "/eye/image_raw",
            image_message(stamped(0), GREY),
        ),
    ]
    (frame,) = read_frames(write_messages(tmp_path / "run", rows), depth=True)
    box = pixels[range(4), [0, 1, 0, 1]][None] + 0.5
    np.testing.assert_allclose(
        lift(box, frame.depth, frame.camera)[0, :5], [x, y, z, 0.3, 0.3], atol=0.004
    )
