"""One open console: what its messages ask for, and what is sent back."""

from __future__ import annotations

import asyncio
import json
import time
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from aiohttp import WSMsgType, web
from pydantic import BaseModel, ConfigDict, Field

from drone_collector_ros.flight import limits
from drone_collector_ros.flight.state import Motion
from drone_collector_ros.session.capture import SHOWN_SIDE, FrozenFrame
from drone_collector_ros.session.station import BY_HAND, Station
from drone_collector_ros.store import review
from drone_collector_ros.store.filter_rates import checked_rates
from roomsight_core.io.images import encode_jpeg, shrunk
from roomsight_core.types.errors import InputError, cause

FRAME_SECONDS, STATUS_SECONDS = 0.015, 0.2
PAGE_SAMPLES = 48
FULL_STICKS = np.array([limits.MAX_SPEED] * 3 + [limits.MAX_TURN])
SLOW = ("draw", "samples", "delete")
"""These run beside the others, so that Land never waits behind them."""

Stick = Annotated[float, Field(ge=-1, le=1)]


class Message(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    do: str
    sticks: tuple[Stick, Stick, Stick, Stick] | None = None
    hold: bool = False
    box: tuple[float, float, float, float] = (0, 0, 0, 0)
    name: str = ""
    add: bool = False
    pattern: str = BY_HAND
    clearance: bool = False
    rates: dict[str, float] = {}
    page: int = Field(default=0, ge=0)
    file: str = ""


class Connection:
    def __init__(self, station: Station, socket: web.WebSocketResponse) -> None:
        self._station, self._socket = station, socket
        self._frozen: FrozenFrame | None = None
        self._shown, self._ready = -1, True

    async def run(self) -> None:
        tasks = {asyncio.create_task(self._stream())}
        try:
            async for received in self._socket:
                if received.type == WSMsgType.TEXT:
                    tasks.add(task := asyncio.create_task(self._answer(received.data)))
                    task.add_done_callback(tasks.discard)
        finally:
            for task in tasks:
                task.cancel()

    async def _stream(self) -> None:
        """A frame goes only when the page has drawn the last, so a slow page does not lag."""
        reported = 0.0
        with suppress(ConnectionError):
            while True:
                recent = self._station.capture.recent
                seen = recent[-1] if recent else None
                due = seen and seen.index != self._shown and self._ready and not self._frozen
                if due or time.monotonic() - reported > STATUS_SECONDS:
                    status = self._station.status() | {"size": seen and seen.size}
                    await self._socket.send_json({"status": status})
                    reported = time.monotonic()
                if seen and due:
                    self._shown, self._ready = seen.index, False
                    await self._socket.send_bytes(seen.jpeg)
                await asyncio.sleep(FRAME_SECONDS)

    async def _answer(self, text: str) -> None:
        reply: Any
        try:
            message = Message.model_validate_json(text)
            slow = message.do in SLOW
            reply = await asyncio.to_thread(self._act, message) if slow else self._act(message)
        except (ValueError, OSError) as error:
            reply = {"refused": cause(error)}
        with suppress(ConnectionError):
            if isinstance(reply, bytes):
                await self._socket.send_bytes(reply)
            elif reply:
                await self._socket.send_str(json.dumps(reply))

    def _act(self, message: Message) -> Any:
        station, capture = self._station, self._station.capture
        match message.do:
            case "operate":
                sticks = message.sticks and Motion(*(FULL_STICKS * message.sticks).tolist())
                station.operate(sticks, message.hold)
            case "takeoff" | "land" | "emergency":
                station.command(message.do)
            case "shown":
                self._ready = True
            case "freeze":
                station.stop()  # no pattern flies on behind a frozen picture
                self._frozen = capture.held_at(None)
                return encode_jpeg(shrunk(self._frozen.frame.rgb, SHOWN_SIDE))
            case "thaw":
                self._frozen, self._shown = None, -1
            case "draw":
                if not self._frozen:
                    raise InputError("freeze the picture first")
                station.draw(self._frozen, np.array(message.box), message.name, message.add)
                self._frozen, self._shown = None, -1
                return {"drawn": True}
            case "start":
                station.start(message.pattern, message.clearance)
            case "stop":
                station.stop()
            case "finish":
                station.stop()
                capture.clear()
            case "rates":
                capture.rates.update(checked_rates(capture.rates | message.rates))
            case "samples" | "delete":
                if message.do == "delete":
                    review.delete(capture.root, message.file)
                return self._samples(message.page)
            case _:
                raise InputError(f"there is no command {message.do!r}")
        return None

    def _samples(self, page: int) -> dict[str, Any]:
        listed = review.samples(self._station.capture.root)
        pages = max(1, -(-len(listed) // PAGE_SAMPLES))
        page = min(page, pages - 1)
        shown = listed[page * PAGE_SAMPLES :][:PAGE_SAMPLES]
        rows = [{"file": s.file, "size": s.size, "boxes": s.boxes, "split": s.split} for s in shown]
        return {"samples": rows, "page": page, "pages": pages, "count": len(listed)}
