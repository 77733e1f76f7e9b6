"""A camera as `sensor_msgs/CameraInfo`."""

from __future__ import annotations

from typing import Any

import numpy as np

from roomsight_core.messages.serialization import message
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import same_aspect
from roomsight_core.types.errors import InputError

PLUMB_BOB_TERMS = 5


def camera_info_message(head: Any, camera: PinholeCamera | None, size: tuple[int, int]) -> Any:
    """An all-zero K is how ROS says "not calibrated"."""
    matrix = camera.matrix.astype(float) if camera else np.zeros((3, 3))
    return message(
        "sensor_msgs/CameraInfo",
        header=head,
        width=size[0],
        height=size[1],
        distortion_model="plumb_bob",
        d=np.array(camera.distortion if camera and camera.distortion else [0.0] * PLUMB_BOB_TERMS),
        k=matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([matrix, np.zeros(3)]).ravel(),
        binning_x=0,
        binning_y=0,
        roi=message("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
    )


def to_camera(info: Any, size: tuple[int, int]) -> PinholeCamera:
    """The camera of a picture of `size`, which may have been resized since calibration."""
    width, height = info.width or size[0], info.height or size[1]
    if not (camera := PinholeCamera.from_matrix(info.k, width, height)):
        raise InputError("camera_info has no calibration: its K is zero")
    if not same_aspect(camera.size, size):
        raise InputError(f"camera_info is for {width}x{height}, not {size[0]}x{size[1]}")
    return camera.resized(*size)
