"""Video files, through PyAV."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from roomsight_core.io.atomic import staged
from roomsight_core.io.images import MAX_PIXELS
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
def _opened(path: Path) -> Iterator[av.VideoStream]:
    try:
        # A playlist file must not be able to send FFmpeg to the network.
        with av.open(
            str(path.resolve()),
            options={"protocol_whitelist": "file"},
        ) as container:
            if not container.streams.video or container.format.name == "tty":
                raise InputError(f"{path}: not an image, a video or a bag")
            stream = container.streams.video[0]
            _check_size(path, stream.width, stream.height)
            yield stream
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: not a readable video: {error.strerror or cause(error)}"
        ) from error


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{path}: over the limit of {MAX_PIXELS // 10**6} megapixels")


def _sdr_frames(stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    graph = None
    for frame in stream.container.decode(stream):  # type: ignore[attr-defined]
        if frame.color_trc not in HDR_TRANSFERS:
            yield frame
            continue
        if graph is None:
            graph = av.filter.Graph()
            steps = (
                graph.add("scale", TO_SDR),
                graph.add("format", "rgb24"),
                graph.add("buffersink"),
            )
            graph.link_nodes(graph.add_buffer(template=stream), *steps).configure()
        graph.vpush(frame)
        yield graph.vpull()


def frame_rate(path: Path) -> Fraction:
    with _opened(path) as stream:
        return (stream.average_rate or DEFAULT_FPS).limit_denominator(1001)


def read_video(path: Path) -> Iterator[Frame]:
    """Upright, as a player would show it."""
    with _opened(path) as stream:
        stream.thread_type = "AUTO"
        rate, start = stream.average_rate or DEFAULT_FPS, None
        for index, frame in enumerate(_sdr_frames(stream)):
            _check_size(path, frame.width, frame.height)
            time = float(index / rate) if frame.time is None else frame.time
            start = time if start is None else start
            rgb: np.ndarray = frame.to_ndarray(format="rgb24")
            if turns := round(frame.rotation / 90) % 4:
                rgb = cv2.rotate(rgb, TURNS[turns])
            yield Frame(rgb, f"{path}#{index}", seconds=time - start)


def write_video(pictures: Iterable[np.ndarray], path: Path, rate: Fraction) -> None:
    """In the codec for the file's ending, at the first picture's size."""
    with staged(path) as fresh, av.open(str(fresh), "w") as container:
        codec, options = VIDEO_CODECS[path.suffix.lower()]
        stream: Any = container.add_stream(codec, rate, options=options)
        for index, rgb in enumerate(pictures):
            if index == 0:
                stream.height, stream.width = (side + side % 2 for side in rgb.shape[:2])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        container.mux(stream.encode())
