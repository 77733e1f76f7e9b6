"""Frames as an mcap bag."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer

from roomsight_core.io.atomic import claimed, staged
from roomsight_core.io.bags.reading import EXHAUSTIVE_TOPIC, TRUTH_TOPIC
from roomsight_core.messages.camera_info import camera_info_message
from roomsight_core.messages.detections import label_info_message, truth_message
from roomsight_core.messages.geometry import STATIC_TF_TOPIC, TF_TOPIC, tf_message
from roomsight_core.messages.images import image_message, jpeg_message
from roomsight_core.messages.serialization import SECOND, header, serialize, stamp_in, typestore
from roomsight_core.types.depth import as_millimetres
from roomsight_core.types.errors import InputError, argument
from roomsight_core.types.frame import Frame

COLOUR_TOPIC = "/camera/color/image_raw"
INFO_TOPIC = "/camera/color/camera_info"
DEPTH_TOPIC = "/camera/aligned_depth_to_color/image_raw"
FRAME_ID = "camera_color_optical_frame"
START = 1000 * SECOND  # ROS takes time 0 to mean "no stamp"
_NO_LIMIT = QosTime(0, 0)
LATCHED = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _NO_LIMIT,
    _NO_LIMIT,
    QosLiveliness.AUTOMATIC,
    _NO_LIMIT,
    False,
)


def write_bag(frames: Iterable[Frame], path: Path, fps: float, compressed: bool = False) -> int:
    """Returns the number of frames."""
    check_rate(fps)
    if path.suffix.lower() in (".bag", ".db3", ".zstd"):
        raise InputError(
            f"{path}: bags are written as mcap; give a folder's name, or end it in .mcap"
        )

    def check_new() -> None:
        if os.path.lexists(path):
            raise InputError(f"{path}: already exists; choose another name, or delete it")

    store, connections, count = typestore(), {}, 0
    with claimed(path), staged(path, check_new) as fresh:
        check_new()
        folder = fresh.with_suffix("") if path.suffix == ".mcap" else fresh
        with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            for count, frame in enumerate(frames, 1):
                time = START + round((count - 1) * SECOND / fps)
                for topic, content in _messages(frame, header(time, FRAME_ID), compressed).items():
                    kind = content.__msgtype__
                    if topic not in connections:
                        connections[topic] = writer.add_connection(
                            topic,
                            kind,
                            typestore=store,
                            offered_qos_profiles=[LATCHED] * (topic == STATIC_TF_TOPIC),
                        )
                    writer.write(connections[topic], time, serialize(content))
        if folder != fresh:
            next(folder.glob("*.mcap")).rename(fresh)
    return count


def check_rate(fps: float) -> None:
    if not 0.01 <= fps <= 10_000:
        raise InputError(f"{argument('fps')} must be from 0.01 to 10000, not {fps}")


def _messages(frame: Frame, head: Any, compressed: bool) -> dict[str, Any]:
    camera = frame.camera if frame.depth is None else frame.camera_or_assumed()
    static = [each for each in frame.transforms if each.stamp is None]
    moving = [
        each._replace(stamp=stamp_in(head)) for each in frame.transforms if each.stamp is not None
    ]
    topics = {
        name: tf_message(part)
        for name, part in ((STATIC_TF_TOPIC, static), (TF_TOPIC, moving))
        if part
    }
    topics[INFO_TOPIC] = camera_info_message(head, camera, frame.size)
    if frame.truth is not None:
        topics[TRUTH_TOPIC] = truth_message(head, frame.truth)
        if frame.truth.exhaustive is not None:
            topics[EXHAUSTIVE_TOPIC] = label_info_message(head, sorted(frame.truth.exhaustive), 0)
    if frame.depth is not None:
        topics[DEPTH_TOPIC] = image_message(head, as_millimetres(frame.depth), "16UC1")
    if compressed:
        topics[f"{COLOUR_TOPIC}/compressed"] = jpeg_message(head, frame.rgb)
    else:
        topics[COLOUR_TOPIC] = image_message(head, frame.rgb)
    return topics
