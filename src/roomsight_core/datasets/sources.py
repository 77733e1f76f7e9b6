"""Frames from whatever a user points at: a photo, a folder, a video or a bag."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from roomsight_core.datasets.dataset import Sample
from roomsight_core.datasets.folder import Folder
from roomsight_core.io.bags.reading import Bag, Record, is_bag
from roomsight_core.io.images import IMAGE_SUFFIXES, read_depth, read_image
from roomsight_core.io.video import read_video
from roomsight_core.messages.images import to_rgb
from roomsight_core.messages.serialization import SECOND
from roomsight_core.streaming.rgbd_sync import DEFAULT_MAX_OFFSET, RgbdSync
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.utils.logs import warn
from roomsight_core.utils.parallel import parallel_map


def is_stream(path: Path) -> bool:
    """A video or a bag, as opposed to photos."""
    return is_bag(path) or (path.is_file() and path.suffix.lower() not in IMAGE_SUFFIXES)


def read_frames(path: Path, topic: str | None = None, depth: bool = False) -> Iterator[Frame]:
    """A bad picture among good ones is named in a warning and skipped. `depth` is a bag's."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if is_bag(path):
        frames = _bag_frames(Bag(path, topic), depth)
    elif path.is_dir():
        frames = _folder_frames(path)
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


def _folder_frames(folder: Path) -> Iterator[Frame]:
    def read(path: Path) -> Frame | None:
        try:
            return Frame(read_image(path), str(path))
        except InputError as error:
            warn([f"{error}; skipped"])
            return None

    return filter(None, parallel_map(read, Folder(folder).images))


def _bag_frames(bag: Bag, depth: bool) -> Iterator[Frame]:
    pairing, start = RgbdSync(), None
    for index, record in enumerate(_colour_records(bag, pairing, depth)):
        start = record.time if start is None else start
        try:
            rgb = to_rgb(record.message)
        except InputError as error:
            warn([f"{bag.path}#{index}: {error}; skipped"])
            continue
        paired = pairing.find(record.message, rgb.shape, DEFAULT_MAX_OFFSET)
        yield Frame(
            rgb, f"{bag.path}#{index}", None, *paired, seconds=(record.time - start) / SECOND
        )


def _colour_records(bag: Bag, pairing: RgbdSync, depth: bool) -> Iterator[Record]:
    """Each comes when the next has been read, since its depth may have been recorded after it."""
    held: list[Record] = []
    for record in bag.records(*(bag.inputs.values() if depth else ())):
        if record.topic == bag.topic:
            yield from held
            held = [record]
        else:
            add = pairing.add_depth if record.topic == bag.inputs.get("depth") else pairing.add_info
            add(bag.types[record.topic], bytes(record.cdr))
    yield from held
