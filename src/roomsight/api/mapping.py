"""`map`: where each object is, from bags."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from pydantic import NonNegativeFloat

from object_map_ros.mapper import Mapper, open_map
from object_map_ros.view import View
from roomsight.api.calls import StrPath, as_path, as_paths, library_call
from roomsight.api.detector import Detector
from roomsight.api.results import Record, Result
from roomsight.report.map_page import MAP_PAGE, write_map_page
from roomsight_core.datasets.sources import bag_frames
from roomsight_core.inference.lifting import boxes_3d
from roomsight_core.io.atomic import claimed
from roomsight_core.io.bags.reading import Bag
from roomsight_core.messages.serialization import SECOND
from roomsight_core.streaming.transforms import TransformQueue
from roomsight_core.types.errors import InputError, argument
from roomsight_core.types.table import Table
from roomsight_core.utils.logs import logger, progress

PATIENCE = 120.0  # seconds of a bag with no usable transform, before it is refused
MAX_DROPPED = 0.05  # of the frames: a few at each end have no transform


class ObjectRecord(Record):
    id: int
    name: str
    position: list[float]
    size: list[float]
    state: str
    last_seen: float
    confidence: float
    covariance: list[list[float]]


def objects_table(objects: list[ObjectRecord]) -> Table | str:
    rows = [[each.id, each.name, each.state, *each.position, each.confidence] for each in objects]
    return (
        Table(["id", "name", "state", "x", "y", "z", "confidence"], rows) if rows else "No objects."
    )


class MapResult(Result):
    frame: str
    objects: list[ObjectRecord]
    frames: int
    """How many were looked at."""
    map: str
    report: str

    def _parts(self) -> Iterator[str | Table]:
        yield objects_table(self.objects)
        yield f"Wrote {self.map} from {self.frames} frames. See it at {self.report}"


@library_call
def make_map(
    model: StrPath,
    bags: StrPath | Sequence[StrPath],
    out: StrPath,
    *,
    frame: str = "map",
    odom_frame: str = "odom",
    interval: NonNegativeFloat = 0.2,
    depth: bool = True,
    topic: str | None = None,
    device: str = "auto",
) -> MapResult:
    """Find where each object is in `frame`, from bags with a camera and tf.

    A map that is already at `out` is updated, and keeps its ids. A page beside it shows it from
    above. The model looks at a frame every `interval` seconds. With no depth in a bag, or with
    `depth` false, objects are triangulated from the camera's motion.
    """
    path, frame = as_path(out), frame.lstrip("/")
    if path.suffix.lower() != ".json":
        raise InputError(f"{path}: a map's name must end in .json")
    page, recordings = path.with_suffix(".html"), [Bag(each, topic) for each in as_paths(bags)]
    for bag in recordings:
        if "camera_info" not in bag.inputs:
            raise InputError(f"{bag.path}: it has no camera_info for {bag.topic}")
    with claimed(path):
        MAP_PAGE.check(page)
        object_map, detector = open_map(path, frame), Detector(model, device=device)
        mappers = [Mapper(object_map, TransformQueue(), odom_frame) for _ in recordings]
        for bag, mapper in zip(recordings, mappers, strict=True):
            object_map.restart()
            _add_bag(mapper, detector, bag, interval, depth)
        object_map.save(path)
        write_map_page(page, object_map, [each.path for each in mappers])
    return MapResult(
        frame=frame,
        objects=[
            ObjectRecord(**each.model_dump(include={*ObjectRecord.model_fields}))
            for each in object_map.objects
        ],
        frames=sum(each.frames for each in mappers),
        map=str(path),
        report=str(page),
    )


def _add_bag(mapper: Mapper, detector: Detector, bag: Bag, interval: float, depth: bool) -> None:
    queue, frames = mapper.transforms, bag_frames(bag, depth, with_tf=True, interval=interval)
    for frame in progress(frames, "Mapping", bag.count):
        queue.buffer.add(frame.transforms)
        queue.poll(frame.seconds)
        if not frame.camera:
            continue
        if not mapper.frames and queue.dropped and frame.seconds > PATIENCE:
            break
        found = detector(frame.rgb, frame.depth, frame.camera)
        view = View(
            np.eye(4),
            frame.stamp / SECOND or frame.seconds,
            frame.camera,
            frame.depth,
            partial(np.asarray, frame.rgb),
        )
        seen = found if frame.depth is None else boxes_3d(found)
        mapper.add(view, frame.frame_id, frame.stamp, seen, frame.frame_id, frame.seconds)
    queue.poll(math.inf)
    if not mapper.frames:
        remedy = f"; if the map has another name, give it as {argument('frame')}"
        raise InputError(
            f"{bag.path}: {queue.fault + remedy if queue.fault else 'its camera is not calibrated'}"
        )
    if queue.dropped > MAX_DROPPED * mapper.frames:
        logger.warning(f"{bag.path}: {queue.dropped} frames were left out: {queue.fault}")
