"""A camera as `sensor_msgs/CameraInfo`."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import numpy as np

from roomsight_core.messages.serialization import message
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import same_aspect
from roomsight_core.types.errors import InputError

PLUMB_BOB_TERMS = 5
OPENCV_TERMS = (5, 8, 12, 14)  # the lengths of distortion that OpenCV takes
RADIAL_MODELS, FISHEYE_MODELS = ("plumb_bob", "rational_polynomial", ""), ("equidistant", "fisheye")


def _model_name(camera: PinholeCamera | None) -> str:
    if camera and camera.fisheye:
        return FISHEYE_MODELS[0]
    return RADIAL_MODELS[bool(camera and len(camera.distortion) > PLUMB_BOB_TERMS)]


def camera_info_message(head: Any, camera: PinholeCamera | None, size: tuple[int, int]) -> Any:
    """An all-zero K is how ROS says "not calibrated"."""
    matrix = camera.matrix.astype(float) if camera else np.zeros((3, 3))
    return message(
        "sensor_msgs/CameraInfo",
        header=head,
        width=size[0],
        height=size[1],
        distortion_model=_model_name(camera),
        d=np.array(camera.distortion if camera and camera.distortion else [0.0] * PLUMB_BOB_TERMS),
        k=matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([matrix, np.zeros(3)]).ravel(),
        binning_x=0,
        binning_y=0,
        roi=message("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
    )


def is_rectified(topic: str) -> bool:
    """By ROS's convention, only an image topic's name says so."""
    return bool(re.search(r"(^|[/_])(rect|rectified|undistorted)([/_]|$)", topic))


def for_rectified(info: Any) -> Any:
    """The CameraInfo whose K describes the rectified picture: that is P, with no distortion."""
    projection = np.reshape(info.p, (3, 4))[:, :3].ravel()
    return replace(info, k=projection if projection[0] > 0 else info.k, d=np.zeros(PLUMB_BOB_TERMS))


def to_camera(info: Any, size: tuple[int, int]) -> PinholeCamera:
    """The camera of a picture of `size`, which may be cropped by `roi`, binned or resized."""
    roi, matrix = info.roi, np.reshape(info.k, (3, 3))
    width, height = roi.width or info.width or size[0], roi.height or info.height or size[1]
    shifted = matrix - [[0, 0, roi.x_offset], [0, 0, roi.y_offset], [0, 0, 0]]
    if not (camera := PinholeCamera.from_matrix(shifted, width, height)):
        raise InputError("camera_info has no calibration: its K is zero")
    if not same_aspect((width * (info.binning_y or 1), height * (info.binning_x or 1)), size):
        raise InputError(f"camera_info is for {width}x{height}, not {size[0]}x{size[1]}")
    if np.any(info.d):
        fisheye = info.distortion_model in FISHEYE_MODELS
        terms = 4 if fisheye else next((n for n in OPENCV_TERMS if n >= len(info.d)), 0)
        if not (terms and (fisheye or info.distortion_model in RADIAL_MODELS)):
            raise InputError(
                f"camera_info's distortion model {info.distortion_model!r} is not supported"
            )
        camera = replace(
            camera, distortion=tuple([*info.d, *[0.0] * terms][:terms]), fisheye=fisheye
        )
    return camera.resized(*size)
