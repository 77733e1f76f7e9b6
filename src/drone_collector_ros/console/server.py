"""The console's web server: the page, and one WebSocket for commands, status and video."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from pathlib import Path

from aiohttp import web

from drone_collector_ros.console.connection import Connection
from drone_collector_ros.session.capture import CaptureSession
from drone_collector_ros.store.review import picture_path
from roomsight_core.io.images import encode_jpeg, read_image
from roomsight_core.web.server import LocalServer

PAGE = Path(__file__).with_name("page")
THUMBNAIL_SIDE = 320  # pixels
MAX_MESSAGE_BYTES = 4096


class Console(LocalServer):
    """`trouble` says what is wrong with the camera. `leave` ends the collector."""

    def __init__(
        self,
        session: CaptureSession,
        host: str,
        port: int,
        trouble: Callable[[], str],
        leave: Callable[[], None],
    ) -> None:
        self._session, self._trouble, self._leave = session, trouble, leave
        super().__init__(
            "console",
            PAGE,
            [web.get("/socket", self._socket), web.get("/sample", self._sample)],
            host,
            port,
        )

    async def _sample(self, request: web.Request) -> web.Response:
        try:
            path = picture_path(self._session.root, request.query.get("file", ""))
            jpeg = await asyncio.to_thread(lambda: encode_jpeg(read_image(path, THUMBNAIL_SIDE)))
        except ValueError as error:
            raise web.HTTPNotFound from error
        return web.Response(body=jpeg, content_type="image/jpeg")

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        connected = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        await connected.prepare(request)
        await Connection(self._session, self._trouble, self._leave, connected).run()
        return connected
