"""Video files, through PyAV."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from roomsight_core.io.atomic import staged
from roomsight_core.io.images import MAX_PIXELS
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame

DEFAULT_FPS = Fraction(30)
TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


@contextmanager
def _opened(path: Path) -> Iterator[av.VideoStream]:
    try:
        # A playlist file must not be able to send FFmpeg to the network.
        with av.open(
            str(path.resolve()),
            options={"protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)},
        ) as container:
            if not container.streams.video or container.format.name == "tty":
                raise InputError(f"{path}: not an image, a video or a bag")
            stream = container.streams.video[0]
            if stream.width * stream.height > MAX_PIXELS:
                raise InputError(f"{path}: over the limit of {MAX_PIXELS // 10**6} megapixels")
            yield stream
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: not a readable video: {error.strerror or cause(error)}"
        ) from error


def frame_rate(path: Path) -> Fraction:
    with _opened(path) as stream:
        return (stream.average_rate or DEFAULT_FPS).limit_denominator(1001)


def read_video(path: Path) -> Iterator[Frame]:
    """Upright, as a player would show it."""
    with _opened(path) as stream:
        stream.thread_type = "AUTO"
        rate, start = stream.average_rate or DEFAULT_FPS, None
        for index, frame in enumerate(stream.container.decode(stream)):  # type: ignore[attr-defined]
            time = float(index / rate) if frame.time is None else frame.time
            start = time if start is None else start
            rgb = frame.to_ndarray(format="rgb24")
            if turns := round(frame.rotation / 90) % 4:
                rgb = cv2.rotate(rgb, TURNS[turns])
            yield Frame(rgb, f"{path}#{index}", seconds=time - start)


def write_video(pictures: Iterable[np.ndarray], path: Path, rate: Fraction) -> None:
    """H.264, at the first picture's size."""
    with staged(path) as fresh, av.open(str(fresh), "w") as container:
        stream = container.add_stream("libx264", rate, options={"preset": "veryfast"})
        for index, rgb in enumerate(pictures):
            if index == 0:
                stream.height, stream.width = (side + side % 2 for side in rgb.shape[:2])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        container.mux(stream.encode())
