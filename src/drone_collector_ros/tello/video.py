"""The drone's video, decoded as it comes."""

from __future__ import annotations

import socket
import threading
from collections.abc import Callable

import av

from drone_collector_ros.tello.h264 import Decoder
from drone_collector_ros.tello.link import bound
from drone_collector_ros.tello.protocol import Address

BUFFER_BYTES = 2**18  # about a second: after a stall, older video is lost and not shown late


class Video:
    """`receive` gets each picture and whether it is clean, and must not wait."""

    def __init__(self, address: Address, receive: Callable[[av.VideoFrame, bool], object]) -> None:
        self._socket = bound("127.0.0.1" if address.local else "", address.video_port, "video")
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
        self._socket.settimeout(0.2)
        self._host, self._receive, self._closing = address.host, receive, False
        self._thread = threading.Thread(target=self._run, name="video", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        decoder = Decoder()
        while not self._closing:
            try:
                datagram, (sender, _) = self._socket.recvfrom(2048)
            except TimeoutError:
                continue
            for picture, clean in decoder.feed(datagram) if sender == self._host else ():
                self._receive(picture, clean)

    def close(self) -> None:
        self._closing = True
        self._thread.join()
        self._socket.close()
