"""Commands and telemetry through djitellopy, using only its calls that neither wait nor re-send.

Its replies are an unmatched queue, so none is trusted: telemetry says what the drone did.
"""

from __future__ import annotations

import logging
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from djitellopy import Tello

from drone_collector_ros.flight.state import Telemetry
from drone_collector_ros.flight.sticks import Sticks
from drone_collector_ros.tello.protocol import Address, parse_state
from roomsight_core.types.errors import InputError, cause

RETRY_SECONDS = 0.1


def bound(host: str, port: int, purpose: str) -> socket.socket:
    opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        opened.bind((host, port))
    except OSError as error:
        opened.close()
        raise InputError(f"UDP port {port}, for the drone's {purpose}: {cause(error)}") from error
    return opened


class Link:
    """One for each process, as the library's sockets are."""

    def __init__(self, address: Address) -> None:
        Tello.LOGGER.setLevel(logging.CRITICAL)
        # A simulator on this machine has the control port, and answers to any.
        Tello.CONTROL_UDP_PORT = 0 if address.local else address.control_port
        Tello.STATE_UDP_PORT = address.state_port
        bound("", Tello.CONTROL_UDP_PORT, "replies").close()
        self.trouble = self.complaint = ""
        """Why there is no telemetry; and the drone's last error."""
        self._state: dict[str, int] = {}
        # The library's state loop ends at a taken port or a garbled packet, so its thread is given
        # a loop that starts it again.
        receive = Tello.udp_state_receiver
        Tello.udp_state_receiver = partial(self._keep_listening, receive)
        try:
            self._tello = Tello(address.host, retry_count=1, vs_udp=address.video_port)
        finally:
            Tello.udp_state_receiver = staticmethod(receive)
        self._tello.address = address.host, address.control_port

    def _keep_listening(self, receive: Callable[[], None]) -> None:
        while True:
            try:
                bound("", Tello.STATE_UDP_PORT, "state").close()
                self.trouble = ""
                receive()
            except (InputError, OSError) as error:
                self.trouble = cause(error)
                time.sleep(RETRY_SECONDS)

    def send(self, command: str) -> None:
        # With the Wi-Fi gone the send fails; the lack of telemetry is what the pilot acts on.
        with suppress(OSError):
            self._tello.send_command_without_return(command)

    def steer(self, sticks: Sticks) -> None:
        """Not `send_rc_control`, which drops a stop that follows a move within 1 ms."""
        self.send("rc {} {} {} {}".format(*sticks))

    def telemetry(self) -> Telemetry | None:
        """None unless a whole packet has come since the last call."""
        replies = self._tello.get_own_udp_object()["responses"]
        while replies:
            # A bare `error` is also the answer to a `land` repeated on the ground.
            if (reply := replies.pop(0)).startswith(b"error "):
                self.complaint = reply.decode(errors="replace").strip()
        state, last = self._tello.get_current_state(), self._state
        self._state = state
        return None if state is last else parse_state(state)
