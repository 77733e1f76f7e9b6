"""A video, a bag or photos, with any frame at hand. They are numbered as for `label`."""

from __future__ import annotations

import itertools
import weakref
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import av
import numpy as np

from roomsight_core.io.bags.reading import Bag
from roomsight_core.io.images import read_image, shrunk
from roomsight_core.io.video import Converter, opened_video
from roomsight_core.messages.images import to_rgb
from roomsight_core.messages.serialization import SECOND
from roomsight_core.types.errors import InputError
from roomsight_core.utils.parallel import parallel_map

SHOWN_SIDE = 1920  # pixels, at most
MAX_STEPS = 8  # frames that are decoded for a rough answer


class Clip(Protocol):
    seconds: list[float]
    """Each frame's time."""

    def picture(self, index: int, rough: bool = False) -> tuple[int, np.ndarray, tuple[int, int]]:
        """The frame's number, its picture, which may be shrunk, and its true width and height.

        With `rough`, it may be a frame nearby that is quicker to get.
        """


class VideoClip:
    def __init__(self, path: Path) -> None:
        self._path, held = path, ExitStack()
        weakref.finalize(self, held.close)
        with opened_video(path) as stream:
            demuxed = stream.container.demux(stream)  # type: ignore[attr-defined]
            packets = [
                (each.pts, each.is_keyframe)
                for each in demuxed
                if each.size and not each.is_discard
            ]
        if not packets or any(pts is None for pts, _ in packets):
            raise InputError(f"{path}: its frames have no times; save it again as an .mp4")
        self._stream: Any = held.enter_context(opened_video(path))
        self._stream.codec_context.thread_type = "SLICE"
        self._convert = Converter(self._stream, SHOWN_SIDE)
        self._times = sorted(pts for pts, _ in packets)
        self._keys = sorted(
            {0, *(bisect_right(self._times, pts) - 1 for pts, is_key in packets if is_key)}
        )
        self.seconds = [
            float((each - self._times[0]) * self._stream.time_base) for each in self._times
        ]
        self._frames: Iterator[Any] = iter(())
        self._next = len(self._times)

    def picture(self, index: int, rough: bool = False) -> tuple[int, np.ndarray, tuple[int, int]]:
        key = self._keys[bisect_right(self._keys, index) - 1]
        if rough and not 0 <= index - self._next < MAX_STEPS:
            index = key = min(self._keys, key=lambda each: abs(each - index))
        try:
            if not key <= self._next <= index:
                self._stream.container.seek(self._times[key], stream=self._stream)
                self._frames = self._stream.container.decode(self._stream)
            self._next = len(self._times)
            frame = next(each for each in self._frames if each.pts >= self._times[index])
        except (av.FFmpegError, StopIteration) as error:
            raise InputError(f"{self._path.name}: frame {index} cannot be decoded") from error
        self._next, rgb = index + 1, self._convert(frame)
        size = sorted([frame.width, frame.height], reverse=rgb.shape[1] > len(rgb))
        return index, rgb, (size[0], size[1])


class BagClip:
    def __init__(self, path: Path, topic: str | None) -> None:
        self._bag = Bag(path, topic)
        self._times = [record.time for record in self._bag.records()]
        self.seconds = [(each - self._times[0]) / SECOND for each in self._times]

    def picture(self, index: int, rough: bool = False) -> tuple[int, np.ndarray, tuple[int, int]]:
        start = self._times[index]
        records = islice(self._bag.records(start=start), index - self._times.index(start), None)
        return as_shown(index, to_rgb(next(records).message))


class PhotoClip:
    def __init__(self, paths: Sequence[Path]) -> None:
        def is_readable(path: Path) -> bool:
            try:
                return bool(read_image(path, 8).size)
            except InputError:
                if len(paths) == 1:
                    raise
                return False

        self._paths = [*itertools.compress(paths, parallel_map(is_readable, paths))]
        if not self._paths:
            raise InputError("none of those files is a readable picture")
        self.seconds = [float(index) for index in range(len(self._paths))]

    def picture(self, index: int, rough: bool = False) -> tuple[int, np.ndarray, tuple[int, int]]:
        return as_shown(index, read_image(self._paths[index]))


def as_shown(index: int, rgb: np.ndarray) -> tuple[int, np.ndarray, tuple[int, int]]:
    return index, shrunk(rgb, SHOWN_SIDE), (rgb.shape[1], len(rgb))
