"""A web server on a thread of its own, for one user who has its token."""

from __future__ import annotations

import asyncio
import logging
import os
import secrets
import socket
import threading
import webbrowser
from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web

from roomsight_core.types.errors import InputError, cause
from roomsight_core.utils.logs import logger

LOOPBACK = "127.0.0.1"
SHARED = Path(__file__).with_name("page")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


class LocalServer:
    """It serves until `close`. Port 0 is any free one.

    Anyone may fetch the files in `page`. Each of `routes` needs the token, and any that can change
    something must also come from that page.
    """

    def __init__(
        self, name: str, page: Path, routes: list[web.RouteDef], host: str = LOOPBACK, port: int = 0
    ) -> None:
        self._name, self._page, self._token = name, page, secrets.token_urlsafe(24)
        try:
            listener = socket.create_server((host, port))
        except (OSError, OverflowError) as error:
            raise InputError(
                f"the {name} cannot listen on {host}:{port}: {cause(error)}"
            ) from error
        # The token is in the fragment, which a browser sends nowhere.
        self.url = f"http://{host}:{listener.getsockname()[1]}/#{self._token}"
        app = web.Application()
        for route in routes:
            app.router.add_route(route.method, route.path, partial(self._admit, route.handler))
        app.router.add_get("/{file:([a-z]+\\.(js|css))?}", self._file)
        self._loop = asyncio.new_event_loop()
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        self._thread = threading.Thread(target=self._loop.run_forever, name=name, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._serve(listener), self._loop).result()

    async def _serve(self, listener: socket.socket) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    async def _file(self, request: web.Request) -> web.FileResponse:
        name = request.match_info["file"] or "index.html"
        return web.FileResponse(
            (SHARED if (SHARED / name).exists() else self._page) / name, headers=HEADERS
        )

    async def _admit(self, handler: Any, request: web.Request) -> web.StreamResponse:
        given = request.query.get("token", "")
        if not (given.isascii() and secrets.compare_digest(given, self._token)):
            raise web.HTTPForbidden(text="Open the address that roomsight printed.")
        acts = request.method != "GET" or request.path == "/socket"
        if acts and request.headers.get("Origin") != f"http://{request.host}":
            raise web.HTTPForbidden(
                text=f"Commands are taken only from the {self._name}'s own page."
            )
        return await handler(request)

    def announce(self, browser: bool) -> None:
        # Without this address the user cannot go on, so it shows even where only warnings do.
        level = max(logging.INFO, min(logger.getEffectiveLevel(), logging.WARNING))
        logger.log(level, f"The {self._name} is at {self.url}", extra={"url": self.url})
        # With no screen, Python would start a text browser in this terminal.
        if browser and os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()
