"""Frames from whatever a user points at: a photo, a folder, a video or a bag."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import numpy as np

from roomsight_core.datasets.dataset import Sample
from roomsight_core.datasets.folder import Folder
from roomsight_core.io.bags.reading import Bag
from roomsight_core.io.bags.storage import is_bag
from roomsight_core.io.images import IMAGE_SUFFIXES, read_aligned_depth, read_depth, read_image
from roomsight_core.io.video import read_video
from roomsight_core.messages.geometry import STATIC_TF_TOPIC, to_transforms
from roomsight_core.messages.images import to_rgb
from roomsight_core.messages.serialization import SECOND, stamp_in
from roomsight_core.streaming.rgbd_sync import Geometry, RgbdSync
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.types.poses import Transform
from roomsight_core.utils.logs import logger
from roomsight_core.utils.parallel import parallel_map

MAX_HELD = 64  # frames that wait for depth, in a bag whose clock stands still
JITTER = 0.005  # seconds, of a bag's timing
NO_PICTURE = np.empty((0, 0, 3), np.uint8)


def is_stream(path: Path) -> bool:
    """A video or a bag, as opposed to photos."""
    return is_bag(path) or (path.is_file() and path.suffix.lower() not in IMAGE_SUFFIXES)


def read_frames(path: Path, topic: str | None = None, depth: bool = False) -> Iterator[Frame]:
    """A bad picture among good ones is named in a warning and skipped."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if is_bag(path):
        frames = bag_frames(Bag(path, topic), depth)
    elif path.is_dir():
        frames = _folder_frames(path, depth)
    elif is_stream(path):
        frames = read_video(path)
    else:
        frames = iter([Frame(read_image(path), str(path))])
    if (first := next(frames, None)) is None:
        raise InputError(f"{path}: holds no readable picture")
    yield first
    yield from frames


def sample_frame(sample: Sample) -> Frame:
    depth = read_depth(sample.depth) if sample.depth else None
    return Frame(read_image(sample.image), str(sample.image), sample.truth, depth, sample.camera)


def _folder_frames(root: Path, depth: bool) -> Iterator[Frame]:
    folder = Folder(root)

    def read(path: Path) -> Frame | None:
        try:
            frame = Frame(read_image(path), str(path))
        except InputError as error:
            logger.warning(f"{error}; skipped")
            return None
        try:
            beside = folder.depth_beside(path) if depth else None
            return replace(frame, depth=read_aligned_depth(beside, frame.size)) if beside else frame
        except InputError as error:
            logger.warning(f"{error}; the image is used without depth")
            return frame

    return filter(None, parallel_map(read, folder.images))


def bag_frames(
    bag: Bag, depth: bool, with_tf: bool = False, interval: float = 0
) -> Iterator[Frame]:
    """With `depth`, a frame is held until its depth has been read, which may be recorded later.
    `with_tf` adds the transforms, and the calibration even if there is to be no depth.

    Only frames `interval` seconds apart are decoded. The others have their time and transforms,
    but an empty picture and no camera.
    """
    sync, index, start, due = RgbdSync(), -1, None, -math.inf
    no_geometry: Future[Geometry] = Future()
    no_geometry.set_result(Geometry())
    roles = ["image", *["depth"] * depth, *["camera_info"] * (depth or with_tf)]
    topics = [bag.inputs[role] for role in roles if role in bag.inputs] + bag.tf_topics * with_tf
    held: deque[tuple[Frame, Future[Geometry]]] = deque()
    transforms: list[Transform] = []

    def release() -> Iterator[Frame]:
        while held and held[0][1].done():
            frame, geometry = held.popleft()
            frame = replace(frame, transforms=transforms.copy(), **geometry.result()._asdict())
            transforms.clear()
            yield frame

    for record in bag.records(*topics):
        if record.topic in bag.tf_topics:
            transforms += to_transforms(record.message, record.topic == STATIC_TF_TOPIC)
            continue
        if record.topic != bag.topic:
            add = sync.add_depth if record.topic == bag.inputs.get("depth") else sync.add_info
            add(bag.types[record.topic], bytes(record.cdr), record.time / SECOND)
            continue
        index, start = index + 1, record.time if start is None else start
        source, seconds, head = (
            f"{bag.path}#{index}",
            (record.time - start) / SECOND,
            record.message.header,
        )
        try:
            rgb = NO_PICTURE if interval and seconds < due else to_rgb(record.message)
        except InputError as error:
            logger.warning(f"{source}: {error}; skipped")
            continue
        frame = Frame(rgb, source, seconds=seconds, stamp=stamp_in(head), frame_id=head.frame_id)
        if rgb is NO_PICTURE:
            held.append((frame, no_geometry))
        else:
            held.append((frame, sync.add_colour(head, frame.size, record.time / SECOND)))
            due = seconds + interval - JITTER
        if bag.inputs.get("depth") not in topics or len(held) > MAX_HELD:
            sync.poll(math.inf)
        yield from release()
    sync.poll(math.inf)
    yield from release()
