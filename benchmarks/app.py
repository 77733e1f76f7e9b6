"""How long the app keeps its user waiting, from its start to the first detections.

python benchmarks/app.py VIDEO X,Y,W,H
"""

from __future__ import annotations

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from aiohttp import ClientSession

BATCH = "0" * 8


class Page:
    """It makes the requests that the app's page does."""

    def __init__(self, url: str) -> None:
        self._origin, self._token = url.split("/#")

    def send(self, method: str, path: str, body: bytes | None = None, **query: object) -> bytes:
        url = f"{self._origin}/{path}?{urlencode(query | {'token': self._token})}"
        with urlopen(Request(url, body, {"Origin": self._origin}, method=method)) as response:
            return response.read()

    def ask(self, name: str, **fields: object) -> Any:
        return json.loads(self.send("POST", f"do/{name}", json.dumps(fields).encode()))

    def choose(self, slot: str, video: Path) -> None:
        self.send("PUT", "upload", video.read_bytes(), batch=BATCH, name=video.name)
        self.ask("choose", slot=slot, batch=BATCH)

    def look(self, slot: str, index: int) -> int:
        shot = self.ask("look", slot=slot, index=index)["shot"]
        self.send("GET", "picture", shot=shot)
        return shot

    def run(self, kind: str) -> None:
        self.ask("start", kind=kind)
        if (job := asyncio.run(self._ended_job()))["state"] != "done":
            sys.exit(f"{kind}: {job['text']}")

    async def _ended_job(self) -> dict[str, Any]:
        url = f"{self._origin}/socket?token={self._token}"
        async with ClientSession() as session, session.ws_connect(url, origin=self._origin) as jobs:
            while (job := await jobs.receive_json())["state"] == "running":
                pass
        return job


@contextmanager
def timed(step: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    print(f"| {step} | {time.monotonic() - start:.2f} |", flush=True)


def use(app: subprocess.Popen[str], video: Path, box: list[float]) -> None:
    assert app.stderr
    with timed("start"):
        page = Page(next(line for line in app.stderr if " is at " in line).split()[-1])
        page.ask("overview")
    with timed("open the video"):
        page.choose("label", video)
        shot = page.look("label", 0)
    for step in ("first mask", "next mask"):
        with timed(step):
            page.ask("mask", box=box, shot=shot)
    page.ask("draft", index=0, boxes=[["thing", box]])
    with timed("label"):
        page.run("label")
    with timed("teach"):
        page.run("teach")
    page.choose("try", video)
    for index, step in enumerate(("first detection", "next detection")):
        with timed(step):
            page.ask("detect", shot=page.look("try", index), model="teach")
    page.ask("forget", slot="try")


if __name__ == "__main__":
    x, y, width, height = map(float, sys.argv[2].split(","))
    print("| Step | Seconds |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "roomsight", "app", f"{folder}/objects", "--no-browser"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                use(process, Path(sys.argv[1]), [x, y, x + width, y + height])
            finally:
                process.terminate()
