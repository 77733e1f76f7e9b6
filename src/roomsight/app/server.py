"""The app's routes: requests, uploads, pictures, and a WebSocket for the running job."""

from __future__ import annotations

import asyncio
import inspect
import json
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from aiohttp import web
from pydantic import validate_call

import roomsight
from roomsight.app import views
from roomsight.app.actions import Actions
from roomsight.report.map_page import MAP_PAGE, map_values
from roomsight_core.io.atomic import require_space, staged
from roomsight_core.io.clips import SHOWN_SIDE
from roomsight_core.io.images import encode_jpeg, read_image
from roomsight_core.types.errors import cause
from roomsight_core.web.server import HEADERS, LocalServer

PAGE = Path(__file__).with_name("page")
TILE_SIDE, PORTRAIT_SIDE = 480, 240  # pixels
STATUS_SECONDS = 0.2
SPARE_DISK = 500 * 10**6  # bytes that an upload must leave free
MAP_HEADERS = HEADERS | {
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
}


class App(LocalServer):
    def __init__(self, actions: Actions, port: int) -> None:
        self._actions, self._workspace = actions, actions.workspace
        self._requests = {
            name: validate_call(method)
            for name, method in inspect.getmembers(actions, inspect.ismethod)
            if not name.startswith("_")
        }
        self.tabs = 0
        """How many are open."""
        routes = [
            web.post("/do/{name}", self._do),
            web.put("/upload", self._upload),
            web.get("/picture", self._picture),
            web.get("/map", self._map),
            web.get("/socket", self._socket),
        ]
        super().__init__("app", PAGE, routes, port=port)

    async def _admit(self, handler: Any, request: web.Request) -> web.StreamResponse:
        try:
            return await super()._admit(handler, request)
        except (ValueError, LookupError, OSError, ImportError) as error:
            return web.Response(status=400, text=cause(error), headers=HEADERS)

    async def _do(self, request: web.Request) -> web.Response:
        action, fields = self._requests[request.match_info["name"]], dict(await request.json())
        return web.json_response(
            await asyncio.to_thread(partial(action, **fields)), headers=HEADERS
        )

    async def _upload(self, request: web.Request) -> web.Response:
        """The app has no way to name a file on the disk: it reads only what the browser sends."""
        name = Path(request.query["name"]).name.lstrip(".") or "file"
        path = self._actions.desk.uploads(request.query["batch"]) / name
        with staged(path) as fresh, fresh.open("wb") as file:
            require_space(path, (request.content_length or 0) + SPARE_DISK)
            async for chunk in request.content.iter_any():
                file.write(chunk)
        return web.json_response(None)

    async def _picture(self, request: web.Request) -> web.Response:
        def picture() -> np.ndarray:
            query, root = request.query, self._workspace.root
            if "shot" in query:
                return self._actions.shots[int(query["shot"])].rgb
            frame = self._workspace.frame(query["file"])
            if "label" in query:
                return views.portrait(root, frame, frame.labels[int(query["label"])], PORTRAIT_SIDE)
            return (
                views.tile(root, frame, TILE_SIDE)
                if "tile" in query
                else read_image(root / frame.file, 2 * SHOWN_SIDE)
            )

        return web.Response(
            body=await asyncio.to_thread(lambda: encode_jpeg(picture())),
            content_type="image/jpeg",
            headers=HEADERS,
        )

    async def _map(self, request: web.Request) -> web.Response:
        page = MAP_PAGE.render(**map_values(roomsight.ObjectMap.load(self._workspace.map), []))
        return web.Response(text=page, content_type="text/html", headers=MAP_HEADERS)

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        connected, sent = web.WebSocketResponse(max_msg_size=64, compress=False), ""
        await connected.prepare(request)
        self.tabs += 1
        try:
            while not connected.closed:
                job = self._actions.jobs.job
                status = job and vars(job) | {
                    "result": None,
                    "capture": getattr(job.result, "capture", ""),
                }
                if (text := json.dumps(status)) != sent:
                    await connected.send_str(sent := text)
                with suppress(asyncio.TimeoutError):
                    await connected.receive(STATUS_SECONDS)
        finally:
            self.tabs -= 1
        return connected
