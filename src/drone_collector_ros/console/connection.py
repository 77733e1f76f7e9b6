"""One open console: what its messages ask for, and what is sent back."""

from __future__ import annotations

import asyncio
import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from aiohttp import WSMsgType, web
from pydantic import BaseModel, ConfigDict, Field

from drone_collector_ros.console.status import page_status
from drone_collector_ros.flight import limits
from drone_collector_ros.flight.state import Motion
from drone_collector_ros.session.capture import BY_HAND, CaptureSession
from drone_collector_ros.session.frame_buffer import SHOWN_SIDE, FrozenFrame
from drone_collector_ros.store import review
from drone_collector_ros.store.coverage import coverage
from drone_collector_ros.store.edits import remove_samples
from drone_collector_ros.store.history import last_edit, undo
from roomsight_core.io.images import encode_jpeg, shrunk
from roomsight_core.types.errors import InputError, cause

FRAME_SECONDS, STATUS_SECONDS = 0.015, 0.2  # between looks for a new frame, and between reports
PAGE_SAMPLES = 48
FULL_STICKS = np.array([limits.MAX_SPEED] * 3 + [limits.MAX_TURN])
SLOW = ("draw", "samples", "delete", "undo")
"""These run beside the others, so that Land never waits behind them."""

Stick = Annotated[float, Field(ge=-1, le=1)]


class Message(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    do: str
    sticks: tuple[Stick, Stick, Stick, Stick] | None = None
    hold: bool = False
    box: tuple[float, float, float, float] = (0, 0, 0, 0)
    name: str = ""
    target: int = Field(default=0, ge=0)
    pattern: str = BY_HAND
    clearance: bool = False
    rates: dict[str, float] = {}
    page: int = Field(default=0, ge=0)
    file: str = ""


class Connection:
    def __init__(
        self,
        session: CaptureSession,
        trouble: Callable[[], str],
        leave: Callable[[], None],
        socket: web.WebSocketResponse,
    ) -> None:
        self._session, self._trouble, self._socket = session, trouble, socket
        self._leave = leave
        self._frozen: FrozenFrame | None = None
        self._shown, self._ready, self._drawing = -1, True, threading.Lock()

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
                seen = self._session.buffer.newest if self._session.buffer else None
                due = seen and seen.index != self._shown and self._ready and not self._frozen
                if due or time.monotonic() - reported > STATUS_SECONDS:
                    status = page_status(self._session, self._trouble())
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
        session = self._session
        match message.do:
            case "operate":
                sticks = message.sticks and Motion(*(FULL_STICKS * message.sticks).tolist())
                session.operate(sticks, message.hold)
            case "takeoff" | "land" | "emergency":
                session.command(message.do)
            case "shown":
                self._ready = True
            case "freeze":
                session.stop()  # no pattern flies on behind a frozen picture
                self._frozen = session.freeze()
                return encode_jpeg(shrunk(self._frozen.frame.rgb, SHOWN_SIDE))
            case "thaw":
                self._frozen, self._shown = None, -1
            case "draw":
                return self._draw(message)
            case "start":
                session.start(message.pattern, message.clearance)
            case "stop":
                session.stop()
            case "finish":
                session.stop()
                session.finish()
            case "rates":
                session.set_rates(message.rates)
            case "drop":
                session.stop()
                session.drop(message.target)
            case "leave":
                self._leave()
            case "samples":
                return self._samples(message.page)
            case "delete":
                remove_samples(session.root, [message.file])
                return self._samples(message.page)
            case "undo":
                undo(session.root)
                return self._samples(message.page)
            case _:
                raise InputError(f"there is no command {message.do!r}")
        return None

    def _draw(self, message: Message) -> dict[str, bool] | None:
        """The video runs again while the tracker catches up, and a second press does nothing."""
        if not self._drawing.acquire(blocking=False):
            return None
        frozen, self._frozen = self._frozen, None
        try:
            if not frozen:
                raise InputError("freeze the picture first")
            self._session.draw_or_correct(frozen, np.array(message.box), message.name)
            self._shown = -1
            return {"drawn": True}
        except InputError:
            self._frozen = frozen
            raise
        finally:
            self._drawing.release()

    def _samples(self, page: int) -> dict[str, Any]:
        listed = review.samples(self._session.root)
        pages = max(1, -(-len(listed) // PAGE_SAMPLES))
        page = min(page, pages - 1)
        shown = listed[page * PAGE_SAMPLES :][:PAGE_SAMPLES]
        rows = [
            {
                "file": s.file,
                "size": s.size,
                "boxes": [each[:2] for each in s.labels],
                "split": s.split,
            }
            for s in shown
        ]
        return {
            "samples": rows,
            "page": page,
            "pages": pages,
            "count": len(listed),
            "coverage": list(coverage(listed[::-1]).items()),
            "undo": last_edit(self._session.root),
        }
