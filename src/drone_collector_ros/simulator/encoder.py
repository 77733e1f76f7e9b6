"""Pictures as a Tello sends them: H.264, cut into datagrams."""

from __future__ import annotations

from fractions import Fraction

import av
import cv2
import numpy as np

from drone_collector_ros.simulator.body import Body
from drone_collector_ros.tello.protocol import DATAGRAM, HEIGHT, WIDTH
from roomsight_core.scene.render import render
from roomsight_core.types.ground_truth import GroundTruth

RATE = 30  # frames a second
BITS_A_SECOND = 1_500_000
ENLARGED = 1.5  # it is rendered smaller, to leave two cores enough for the collector
DIM = 16  # times darker


def filmed(body: Body) -> tuple[np.ndarray, GroundTruth]:
    """What the drone sees, and the true boxes in it."""
    camera = body.camera(round(WIDTH / ENLARGED), round(HEIGHT / ENLARGED))
    frame = render(body.room, camera)
    assert frame.truth is not None
    rgb = cv2.resize(frame.rgb // DIM if body.faults.dim else frame.rgb, (WIDTH, HEIGHT))
    return rgb, frame.truth.with_boxes(frame.truth.boxes * ENLARGED)


class Encoder:
    def __init__(self) -> None:
        codec = self._codec = av.CodecContext.create("libx264", "w")
        codec.width, codec.height, codec.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        codec.framerate, codec.time_base = Fraction(RATE), Fraction(1, RATE)
        codec.gop_size, codec.bit_rate, codec.thread_count = RATE, BITS_A_SECOND, 1
        codec.options = {
            "preset": "ultrafast",
            "tune": "zerolatency",
            "x264-params": "cabac=1:deblock=1",
        }

    def datagrams(self, rgb: np.ndarray) -> list[bytes]:
        planes: np.ndarray = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
        packets = self._codec.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p"))
        # Each unit starts a datagram, so the parameter sets travel apart from their key frame.
        units = [
            b"\0\0\0\1" + unit.rstrip(b"\0")
            for each in packets
            for unit in bytes(each).split(b"\0\0\1")[1:]
        ]
        return [unit[at : at + DATAGRAM] for unit in units for at in range(0, len(unit), DATAGRAM)]
