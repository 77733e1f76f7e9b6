"""The console's web server: the page, and one WebSocket for commands, status and video."""

from __future__ import annotations

import asyncio
import logging
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path

from aiohttp import web

from drone_collector_ros.console.connection import Connection
from drone_collector_ros.session.capture import CaptureSession
from drone_collector_ros.store.review import picture_path
from roomsight_core.io.images import encode_jpeg, read_image
from roomsight_core.types.errors import InputError, cause
from roomsight_core.utils.logs import logger

LOOPBACK = "127.0.0.1"
PAGE = Path(__file__).with_name("page")
THUMBNAIL_SIDE = 320  # pixels
MAX_MESSAGE_BYTES = 4096
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Console:
    """Serves on a thread of its own until `close`. Port 0 is any free one.

    `trouble` says what is wrong with the camera.
    """

    def __init__(
        self,
        session: CaptureSession,
        host: str = LOOPBACK,
        port: int = 0,
        trouble: Callable[[], str] = str,
    ) -> None:
        self._session, self._trouble, self._token = session, trouble, secrets.token_urlsafe(24)
        try:
            listener = socket.create_server((host, port))
        except (OSError, OverflowError) as error:
            raise InputError(
                f"the console cannot listen on {host}:{port}: {cause(error)}"
            ) from error
        # The token is in the fragment, which a browser sends nowhere.
        self.url = f"http://{host}:{listener.getsockname()[1]}/#{self._token}"
        app = web.Application()
        app.router.add_get("/socket", self._socket)
        app.router.add_get("/sample", self._sample)
        app.router.add_get("/{file:([a-z]+\\.(js|css))?}", self._page)
        self._loop = asyncio.new_event_loop()
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        self._thread = threading.Thread(target=self._loop.run_forever, name="console", daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._serve(listener), self._loop).result()

    async def _serve(self, listener: socket.socket) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    async def _page(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(
            PAGE / (request.match_info["file"] or "index.html"), headers=HEADERS
        )

    def _admit(self, request: web.Request) -> None:
        given = request.query.get("token", "")
        if not (given.isascii() and secrets.compare_digest(given, self._token)):
            raise web.HTTPForbidden(text="Open the address that roomsight printed.")

    async def _sample(self, request: web.Request) -> web.Response:
        self._admit(request)
        try:
            path = picture_path(self._session.root, request.query.get("file", ""))
            jpeg = await asyncio.to_thread(lambda: encode_jpeg(read_image(path, THUMBNAIL_SIDE)))
        except ValueError as error:
            raise web.HTTPNotFound from error
        return web.Response(body=jpeg, content_type="image/jpeg")

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        self._admit(request)
        if request.headers.get("Origin") != f"http://{request.host}":
            raise web.HTTPForbidden(text="Commands are taken only from the console's own page.")
        connected = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        await connected.prepare(request)
        await Connection(self._session, self._trouble, connected).run()
        return connected


def announce(console: Console, browser: bool) -> None:
    # Without this address the user cannot go on, so it shows even where only warnings do.
    level = max(logging.INFO, min(logger.getEffectiveLevel(), logging.WARNING))
    logger.log(level, f"The console is at {console.url}")
    # With no screen, Python would start a text browser in this terminal.
    if browser and os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        threading.Thread(target=webbrowser.open, args=[console.url], daemon=True).start()
