"""The simulated Tello's UDP ports, on loopback, in real time."""

from __future__ import annotations

import heapq
import itertools
import select
import threading
import time
from collections import deque
from contextlib import suppress

import numpy as np

from drone_collector_ros.simulator.body import Body
from drone_collector_ros.simulator.encoder import RATE, Encoder, filmed
from drone_collector_ros.simulator.faults import Faults
from drone_collector_ros.simulator.studio import studio
from drone_collector_ros.simulator.traits import Traits
from drone_collector_ros.tello.link import bound
from drone_collector_ros.tello.protocol import Address
from roomsight_core.scene.room import Room
from roomsight_core.types.ground_truth import GroundTruth

HOST = "127.0.0.1"
TICK, STATE_SECONDS = 0.02, 0.1
REMEMBERED = 20_000  # commands, and frames' true boxes


def _free_port() -> int:
    with bound(HOST, 0, "simulator") as probe:
        return probe.getsockname()[1]


class Simulator:
    """`heard` holds each command, and `truths` each frame's true boxes, with the time of day."""

    def __init__(
        self,
        faults: Faults | None = None,
        room: Room | None = None,
        seed: int = 0,
        traits: Traits | None = None,
    ) -> None:
        self.faults = faults or Faults()
        self.body = Body(room or studio(seed), self.faults, seed, traits)
        self.heard: deque[tuple[float, str]] = deque(maxlen=REMEMBERED)
        self.truths: deque[tuple[float, GroundTruth]] = deque(maxlen=REMEMBERED)
        self._socket = bound(HOST, 0, "simulator")
        self.address = Address(HOST, self._socket.getsockname()[1], _free_port(), _free_port())
        self._rng, self._order = np.random.default_rng(seed), itertools.count()
        self._outbox: list[tuple[float, int, bytes, int]] = []
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._threads = [
            threading.Thread(target=run, daemon=True) for run in (self._fly, self._film)
        ]
        for thread in self._threads:
            thread.start()

    def truth_at(self, arrival: float) -> GroundTruth:
        """The true boxes of the frame that came at this time of day."""
        filmed_at = arrival - self.faults.video_delay
        return min(self.truths.copy(), key=lambda each: abs(each[0] - filmed_at))[1]

    def close(self) -> None:
        self._closing.set()
        for thread in self._threads:
            thread.join()
        self._socket.close()

    def _post(self, datagram: bytes, port: int, due: float) -> None:
        with self._lock:
            if self._rng.random() >= self.faults.loss:
                heapq.heappush(self._outbox, (due, next(self._order), datagram, port))

    def _fly(self) -> None:
        stepped = reported = time.monotonic()
        while not self._closing.is_set():
            if select.select([self._socket], [], [], TICK / 4)[0]:
                self._listen()
            now = time.monotonic()
            if now - stepped >= TICK:
                self.body.step(min(now - stepped, 0.25))
                stepped = now
            if now - reported >= STATE_SECONDS:
                self._report(reported := now)
            with self._lock:
                while self._outbox and self._outbox[0][0] <= now:
                    _, _, datagram, port = heapq.heappop(self._outbox)
                    self._socket.sendto(datagram, (HOST, port))

    def _listen(self) -> None:
        datagram, (_, port) = self._socket.recvfrom(1024)
        with self._lock:
            if self.faults.deaf or self._rng.random() < self.faults.loss:
                return
        with suppress(ValueError):
            command = datagram.decode()
            self.heard.append((time.time(), command))
            if (reply := self.body.hear(command)) and not self.faults.no_replies:
                self._post(reply.encode(), port, time.monotonic() + self.faults.reply_delay)

    def _report(self, now: float) -> None:
        if self.body.listening and not self.faults.no_state:
            text = "".join(f"{name}:{value};" for name, value in self.body.state().items())
            garbage, self.faults.garbled_state = b"\xcc" * self.faults.garbled_state, False
            self._post(garbage + text.encode() + b"\r\n", self.address.state_port, now)

    def _film(self) -> None:
        encoder, due = Encoder(), time.monotonic()
        while not self._closing.wait(max(0, due - time.monotonic())):
            now = time.monotonic()
            due = max(due + 1 / RATE, now)
            if not self.body.streaming:
                continue
            rgb, truth = filmed(self.body)
            self.truths.append((time.time() - (time.monotonic() - now), truth))
            datagrams = encoder.datagrams(rgb)
            for datagram in () if self.faults.no_video else datagrams:
                self._post(datagram, self.address.video_port, now + self.faults.video_delay)
