"""Pictures from a Tello's datagrams, each known to be whole or smeared.

The datagrams are not numbered. A lost one shows as a decoding error, or as a gap in H.264's own
frame numbers, and smears every picture until the next whole key frame.
"""

from __future__ import annotations

from collections.abc import Iterator

import av

from drone_collector_ros.tello.protocol import DATAGRAM

START = b"\0\0\1"
SLICE, KEY_SLICE, SEQUENCE, PICTURE = 1, 5, 7, 8  # H.264's NAL unit types
HEADER_BYTES = 12  # enough to reach a slice's frame number
HIGH_PROFILE = 100  # from this profile on, the sequence header has more fields
MAX_BYTES = 2**20  # of a frame


class _Bits:
    """The start of a unit, after the byte that gives its kind."""

    def __init__(self, unit: bytes) -> None:
        self.text, self.at = "".join(f"{byte:08b}" for byte in unit[1 : 1 + HEADER_BYTES]), 0

    def take(self, count: int) -> int:
        self.at += count
        return int(self.text[self.at - count : self.at], 2)

    def golomb(self) -> int:
        return self.take(2 * (self.text.index("1", self.at) - self.at) + 1) - 1


def _codec() -> av.VideoCodecContext:
    codec = av.CodecContext.create("h264", "r")
    codec.thread_count = 1
    codec.options = {
        "flags": "+low_delay+output_corrupt",
        "err_detect": "+bitstream+buffer+aggressive",
    }
    return codec


class Decoder:
    def __init__(self) -> None:
        self._codec, self._trial = _codec(), _codec()
        self._data, self._clean = b"", False
        self._parameters = {SEQUENCE: b"", PICTURE: b""}
        self._number_bits, self._sent, self._fed = 4, 0, 0

    def feed(self, datagram: bytes) -> Iterator[tuple[av.VideoFrame, bool]]:
        """Each picture that this datagram completes, and whether it is clean."""
        if self._data and datagram.startswith((START, b"\0" + START)):
            yield from self._decode()
        self._data += datagram
        if len(datagram) < DATAGRAM or len(self._data) > MAX_BYTES:
            yield from self._decode()

    def _decode(self) -> Iterator[tuple[av.VideoFrame, bool]]:
        (orphan, *units), self._data = self._data.split(START), b""
        self._clean &= not orphan.strip(b"\0")
        try:
            for unit in units:
                kind = unit[0] & 31
                if kind == SEQUENCE:
                    self._number_bits = _number_bits(unit)
                if kind in (SEQUENCE, PICTURE):
                    self._parameters[kind] = START + unit
                elif kind in (SLICE, KEY_SLICE):
                    yield from self._picture(unit, key=kind == KEY_SLICE)
        except (av.FFmpegError, ValueError, IndexError):
            self._clean = False

    def _picture(self, unit: bytes, key: bool) -> Iterator[tuple[av.VideoFrame, bool]]:
        """A Tello's pictures are one slice each."""
        bits, period = _Bits(unit), 2**self._number_bits
        bits.golomb(), bits.golomb(), bits.golomb()
        number = bits.take(self._number_bits)
        self._clean &= number == (self._sent + 1) % period
        self._sent = number
        if key:
            data = self._parameters[SEQUENCE] + self._parameters[PICTURE] + START + unit
            # A damaged key frame would wipe the picture; without it, the last one is carried on.
            if any(picture.is_corrupt for picture in self._trial.decode(av.Packet(data))):
                self._clean = False
                return
            self._fed = 0
        else:
            # Numbered afresh: after a gap, the decoder may hold back a second of pictures.
            self._fed = (self._fed + 1) % period
            before, after = bits.text[: bits.at - self._number_bits], bits.text[bits.at :]
            text = f"{before}{self._fed:0{self._number_bits}b}{after}"
            header = int(text, 2).to_bytes(len(text) // 8, "big")
            data = START + unit[:1] + header + unit[1 + len(header) :]
        for picture in self._codec.decode(av.Packet(data)):
            self._clean = not picture.is_corrupt and (self._clean or key)
            yield picture, self._clean


def _number_bits(sequence: bytes) -> int:
    bits = _Bits(sequence)
    profile, _, _ = bits.take(8), bits.take(16), bits.golomb()
    if profile >= HIGH_PROFILE:
        bits.golomb(), bits.golomb(), bits.golomb(), bits.take(2)
    return min(bits.golomb() + 4, 16)
