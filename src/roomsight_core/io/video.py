"""Video files, through PyAV."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import av.filter
import cv2
import numpy as np

from roomsight_core.io.atomic import staged
from roomsight_core.io.images import MAX_PIXELS, scaled_size
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame

DEFAULT_FPS = Fraction(30)
HDR_TRANSFERS = (16, 18)  # PQ and HLG, as ITU-T H.273 numbers them
# Reference white becomes white, and brighter highlights clip, as in an ordinary camera.
TO_SDR = "out_transfer=bt709:out_primaries=bt709:intent=relative_colorimetric"
H264 = "libx264", {"preset": "veryfast"}
VIDEO_CODECS = {
    **dict.fromkeys([".mp4", ".m4v", ".mkv", ".mov", ".avi"], H264),
    ".webm": ("libvpx", {"deadline": "realtime", "crf": "10", "b": "8M"}),
}
TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


@contextmanager
def opened_video(path: Path) -> Iterator[av.VideoStream]:
    try:
        # A playlist file must not be able to send FFmpeg to the network.
        with av.open(
            str(path.resolve()),
            options={"protocol_whitelist": "file"},
        ) as container:
            if not container.streams.video or container.format.name == "tty":
                raise InputError(f"{path}: not an image, a video or a bag")
            stream = container.streams.video[0]
            _check_size(path, stream.codec_context.width, stream.codec_context.height)
            yield stream
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: not a readable video: {error.strerror or cause(error)}"
        ) from error


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{path}: over the limit of {MAX_PIXELS // 10**6} megapixels")


class Converter:
    """From decoded frames to upright, 8-bit RGB, no larger than `long_side`."""

    def __init__(self, stream: av.VideoStream, long_side: int | None = None) -> None:
        self._stream, self._long_side = stream, long_side
        self._graph: av.filter.Graph | None = None

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        turns, size = round(frame.rotation / 90) % 4, dict[str, Any]()
        if self._long_side and self._long_side < max(frame.width, frame.height):
            size["width"], size["height"] = scaled_size(frame.width, frame.height, self._long_side)
        if frame.color_trc in HDR_TRANSFERS:
            if self._graph is None:
                self._graph = graph = av.filter.Graph()
                scale = ":".join([*(f"{name}={value}" for name, value in size.items()), TO_SDR])
                steps = (
                    graph.add("scale", scale),
                    graph.add("format", "rgb24"),
                    graph.add("buffersink"),
                )
                graph.link_nodes(graph.add_buffer(template=self._stream), *steps).configure()
            self._graph.vpush(frame)
            frame = self._graph.vpull()
        rgb: np.ndarray = frame.to_ndarray(format="rgb24", **size)
        return cv2.rotate(rgb, TURNS[turns]) if turns else rgb


def frame_rate(path: Path) -> Fraction:
    with opened_video(path) as stream:
        rate = stream.average_rate or DEFAULT_FPS
        return Fraction(rate.numerator, rate.denominator).limit_denominator(1001)


def read_video(path: Path) -> Iterator[Frame]:
    """Upright, as a player would show it."""
    with opened_video(path) as stream:
        stream.codec_context.thread_type = "AUTO"
        rate, start = stream.average_rate or DEFAULT_FPS, None
        convert = Converter(stream)
        for index, frame in enumerate(stream.container.decode(stream)):  # type: ignore[attr-defined]
            _check_size(path, frame.width, frame.height)
            time = float(index / rate) if frame.time is None else frame.time
            start = time if start is None else start
            yield Frame(convert(frame), f"{path}#{index}", seconds=time - start)


def write_video(pictures: Iterable[np.ndarray], path: Path, rate: Fraction) -> None:
    """In the codec for the file's ending, at the first picture's size."""
    with staged(path) as fresh, av.open(str(fresh), "w") as container:
        codec, options = VIDEO_CODECS[path.suffix.lower()]
        stream: Any = container.add_stream(codec, rate, options=options)
        for index, rgb in enumerate(pictures):
            if index == 0:
                context = stream.codec_context
                context.height, context.width = (side + side % 2 for side in rgb.shape[:2])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        container.mux(stream.encode())
