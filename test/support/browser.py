"""A command's pages in headless Chromium."""

import http.client
import os
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from commands import command

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-component-update", "--disable-sync"]
MARKUP = '<img src=x onerror="document.title=1"> é/ü'
LAPTOP = {"width": 1366, "height": 657}

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    if not CHROMIUM and "CI" not in os.environ:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@contextmanager
def served(*arguments):
    """A command's process, and the address that it prints."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(*arguments, "--no-browser"), **pipes) as process:
        try:
            yield (
                process,
                next(line for line in process.stderr if " is at http" in line).split()[-1],
            )
        finally:
            process.kill()


@contextmanager
def opened(browser, *arguments, viewport=LAPTOP, script=""):
    """The page must raise no error, and ask nothing of any other host."""
    with served(*arguments) as (process, url):
        page, errors, hosts = browser.new_page(viewport=viewport), [], set()
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "request", lambda sent: hosts.add(urlsplit(sent.url.removeprefix("blob:")).hostname)
        )
        page.add_init_script(script)
        page.goto(url)
        yield page, process
        assert not errors and hosts == {"127.0.0.1"}
        page.close()


def drag(page, corners):
    page.mouse.move(*corners[0])
    page.mouse.down()
    page.mouse.move(*corners[1], steps=3)
    page.mouse.up()


def on_screen(page, box):
    """Where the corners of a box in the app's editor are."""
    scale, x, y = page.locator(".editor svg").evaluate(
        "svg => [...'aef'].map(n => svg.getScreenCTM()[n])"
    )
    return np.reshape(box, (2, 2)) * scale + [x, y]


def status_of(url, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    upgrade = {**upgrade, "Sec-WebSocket-Key": "A" * 22 + "=="} if "socket" in path else {}
    connection.request(method, path, headers=upgrade | headers)
    return connection.getresponse().status
