"""A process that lands the drone if the one that flies it is killed or freezes.

It runs on the standard library alone, and in a session of its own, where Ctrl-C cannot reach it.
"""

from __future__ import annotations

import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

FLYING, LANDED = b"F", b"L"
SILENCE = 1.0  # seconds
LANDING_SECONDS, REPEAT = 8.0, 0.25  # of sending `land`; seconds between sends


class Watchdog:
    def __init__(self, host: str, port: int) -> None:
        command = [sys.executable, "-I", "-S", __file__, host, str(port)]
        self._process = subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self._process.stdin
        self._pipe = self._process.stdin
        os.set_blocking(self._pipe.fileno(), False)

    def feed(self, flying: bool) -> bool:
        """Returns whether it is still there."""
        with suppress(OSError):
            self._pipe.write(FLYING if flying else LANDED)
        return self._process.poll() is None

    def close(self) -> None:
        """If it was last told that the drone flies, it goes on to land it."""
        self._pipe.close()


def _land(drone: tuple[str, int]) -> None:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        deadline = time.monotonic() + LANDING_SECONDS
        while time.monotonic() < deadline:
            for command in (b"command", b"rc 0 0 0 0", b"land"):
                with suppress(OSError):
                    sender.sendto(command, drone)
            time.sleep(REPEAT)


def _watch(drone: tuple[str, int]) -> None:
    for name in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, signal.SIG_IGN)
    flying = False
    while True:
        heard = os.read(0, 4096) if select.select([0], [], [], SILENCE)[0] else None
        if heard:
            flying = heard.endswith(FLYING)
        elif flying:
            _land(drone)
        if heard == b"":
            return


if __name__ == "__main__":
    _watch((sys.argv[1], int(sys.argv[2])))
