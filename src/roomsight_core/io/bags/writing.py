"""Frames as an mcap bag."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from roomsight_core.io.atomic import staged
from roomsight_core.io.images import encode_jpeg
from roomsight_core.messages.serialization import (
    SECOND,
    TRUTH_TOPIC,
    detections_message,
    header,
    message,
    typestore,
)
from roomsight_core.types.depth import as_millimetres
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame

COLOUR_TOPIC = "/camera/color/image_raw"
INFO_TOPIC = "/camera/color/camera_info"
DEPTH_TOPIC = "/camera/aligned_depth_to_color/image_raw"
FRAME_ID = "camera_color_optical_frame"
START = 1000 * SECOND  # ROS takes time 0 to mean "no stamp"


def write_bag(frames: Iterable[Frame], path: Path, fps: float, compressed: bool = False) -> int:
    """Returns the number of frames."""
    check_rate(fps)
    if path.exists():
        raise InputError(f"{path}: already exists; choose another name, or delete it")
    store, connections, count = typestore(), {}, 0
    with staged(path) as fresh:
        folder = fresh.with_suffix("") if path.suffix == ".mcap" else fresh
        with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            for count, frame in enumerate(frames, 1):
                time = START + round((count - 1) * SECOND / fps)
                for topic, content in _messages(frame, header(time, FRAME_ID), compressed).items():
                    kind = content.__msgtype__
                    if topic not in connections:
                        connections[topic] = writer.add_connection(topic, kind, typestore=store)
                    writer.write(connections[topic], time, store.serialize_cdr(content, kind))
        if folder != fresh:
            next(folder.glob("*.mcap")).rename(fresh)
    return count


def check_rate(fps: float) -> None:
    if not 0.01 <= fps <= 10_000:
        raise InputError(f"--fps must be from 0.01 to 10000, not {fps}")


def _messages(frame: Frame, head: Any, compressed: bool) -> dict[str, Any]:
    """Colour goes last, so that what belongs with it has arrived when it does."""
    topics = {INFO_TOPIC: _camera_info(frame, head)}
    if frame.truth is not None:
        topics[TRUTH_TOPIC] = detections_message(head, frame.truth)
    if frame.depth is not None:
        topics[DEPTH_TOPIC] = _image(head, as_millimetres(frame.depth), "16UC1")
    if compressed:
        jpeg = np.frombuffer(encode_jpeg(frame.rgb, 95), np.uint8)
        topics[f"{COLOUR_TOPIC}/compressed"] = message(
            "sensor_msgs/CompressedImage", head, "rgb8; jpeg compressed bgr8", jpeg
        )
    else:
        topics[COLOUR_TOPIC] = _image(head, frame.rgb, "rgb8")
    return topics


def _image(head: Any, pixels: np.ndarray, encoding: str) -> Any:
    height, width = pixels.shape[:2]
    data = pixels.ravel().view(np.uint8)
    return message("sensor_msgs/Image", head, height, width, encoding, 0, len(data) // height, data)


def _camera_info(frame: Frame, head: Any) -> Any:
    """An all-zero K is how ROS says "not calibrated"."""
    unknown = frame.camera is None and frame.depth is None
    matrix = np.zeros((3, 3)) if unknown else frame.camera_or_assumed().astype(float)
    return message(
        "sensor_msgs/CameraInfo",
        header=head,
        height=frame.rgb.shape[0],
        width=frame.rgb.shape[1],
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([matrix, np.zeros(3)]).ravel(),
        binning_x=0,
        binning_y=0,
        roi=message("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
    )
