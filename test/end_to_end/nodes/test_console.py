"""The console in headless Chromium, against the real commands."""

import http.client
import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from commands import command
from drone_collector_ros.store import review
from drone_collector_ros.store.journal import read_pending
from roomsight_core.io.video import DEFAULT_FPS, write_video
from roomsight_core.messages.camera_info import camera_info_message
from roomsight_core.messages.images import image_message
from roomsight_core.messages.serialization import header, serialize
from roomsight_core.scene import captures
from roomsight_core.scene.room import furnish, products

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-component-update", "--disable-sync"]
MARKUP = '<img src=x onerror="document.title=1"> é/ü'
FAKE_PAD = """const buttons = Array.from({length: 17}, () => ({}));
window.pad = {mapping: "standard", axes: [0, 0, 0, 0], buttons};
navigator.getGamepads = () => [window.pad];"""

pytestmark = pytest.mark.skipif(not CHROMIUM and "CI" not in os.environ, reason="needs Chromium")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(scope="module")
def frames():
    room = furnish(np.random.default_rng(21), products()[1:2], look_alikes=0)
    return list(captures.orbit(room, "tea tin", 20, laps=0.04))


@contextmanager
def console(browser, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(*arguments, "--no-browser", "--json"), **pipes) as process:
        try:
            url = next(line for line in process.stderr if "console is at" in line).split()[-1]
            page, errors, hosts = (
                browser.new_page(viewport={"width": 1300, "height": 860}),
                [],
                set(),
            )
            page.on("pageerror", lambda error: errors.append(error))
            page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
            page.add_init_script(FAKE_PAD)
            page.goto(url)
            yield page, process
            assert not errors and hosts == {urlsplit(url).netloc}
            page.close()
        finally:
            process.kill()


def draw(page, box, size, name, presses=1):
    expect(page.locator("#naming")).to_be_visible()
    page.wait_for_timeout(400)
    area = page.locator("#video").bounding_box()
    corners = np.reshape(box, (2, 2)) / size * [area["width"], area["height"]] + [
        area["x"],
        area["y"],
    ]
    page.mouse.move(*corners[0])
    page.mouse.down()
    page.mouse.move(*corners[1], steps=3)
    page.mouse.up()
    page.keyboard.type(name)
    if presses == 1:
        page.keyboard.press("Enter")
    else:
        page.evaluate("for (const _ of [1, 2]) document.querySelector('#track').click()")
    expect(page.locator("#targets li").last).to_contain_text(
        f"{name}: tracking" if presses == 1 else name
    )


def status_of(url, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    connection.request(
        "GET", path, headers={**upgrade, "Sec-WebSocket-Key": "A" * 22 + "==", **headers}
    )
    return connection.getresponse().status


def test_flying_drawing_and_reviewing(browser, tmp_path):
    with console(browser, "collect", "--sim", "--out", tmp_path) as (page, process):
        url, state = urlsplit(page.url), page.locator("#state")
        own, path = f"http://{url.netloc}", f"/socket?token={url.fragment}"
        assert url.hostname == "127.0.0.1"
        assert status_of(page.url, path, Origin=own) == 101
        assert status_of(page.url, path, Origin="http://elsewhere.invalid") == 403
        assert status_of(page.url, "/socket?token=guess", Origin=own) == 403
        assert status_of(page.url, "/sample?file=images/a.jpg") == 403

        page.click("#takeoff")
        expect(state).to_have_text("hovering")
        expect(page.locator("#emergency")).to_be_hidden()
        page.click("#freeze")
        draw(page, [400, 325, 560, 555], (960, 720), MARKUP + " wasd")
        expect(state).to_have_text("hovering")
        page.uncheck("#use-brightness")

        page.select_option("#pattern", "orbit")
        page.keyboard.press("Space", delay=200)
        expect(page.locator("#notice")).to_contain_text("confirm")
        page.check("#clearance")
        page.keyboard.down("Space")
        expect(state).to_have_text("pattern")
        expect(page.locator("#grid figure").nth(3)).to_contain_text(MARKUP)
        page.screenshot(path=tmp_path / ".console.png", full_page=True)
        page.keyboard.up("Space")
        expect(page.locator("#reason")).to_have_text("the key is not held")

        page.keyboard.down("ArrowUp")
        expect(state).to_have_text("manual")
        page.evaluate("dispatchEvent(new Event('blur'))")
        expect(state).to_have_text("hovering", timeout=1500)
        page.evaluate("dispatchEvent(new Event('focus'))")
        page.wait_for_timeout(300)
        page.evaluate("pad.axes[0] = 0.3")
        expect(state).to_have_text("manual")
        page.click("#land")
        expect(state).to_have_text("landing")

        count = len(review.samples(tmp_path))
        page.locator("#grid button").first.click()
        expect(page.locator("#count")).to_have_text(f"({count - 1})")
        assert page.title() == "roomsight console"
        assert "brightness" not in {
            read_pending(each.record).filter for each in review.samples(tmp_path)
        }
        process.send_signal(signal.SIGINT)
        assert json.loads(process.communicate(timeout=15)[0])["saved"] == count


def test_label_without_a_box_asks_in_the_browser(browser, frames, tmp_path):
    write_video((frame.rgb for frame in frames), tmp_path / "a.mp4", DEFAULT_FPS)
    with console(
        browser,
        "label",
        tmp_path / "a.mp4",
        "--out",
        tmp_path / "out",
        "--no-refine",
        "--name",
        "tin",
    ) as (page, process):
        expect(page.locator("#land")).to_be_hidden()
        expect(page.locator("#name")).to_have_value("tin", timeout=3000)
        draw(page, frames[0].truth.boxes[0], (640, 480), "tin")
        page.screenshot(path=tmp_path / ".still.png")
        page.click("#start")
        rows = json.loads(process.communicate(timeout=30)[0])["frames"]
    assert rows[0]["box"] == pytest.approx(frames[0].truth.boxes[0], abs=2)
    assert [row["index"] for row in rows] == [0, 15]


def test_a_robots_own_camera_is_captured_with_its_depth(browser, frames, tmp_path):
    from sensor_msgs.msg import CameraInfo, Image

    from roomsight_core.ros.player import spinning_node

    arguments = "collect", "--topic", "/robot/color/image_raw", "--out", tmp_path
    with spinning_node("camera", "/robot") as node, console(browser, *arguments) as (page, _):
        topics = {
            "color/camera_info": CameraInfo,
            "aligned_depth_to_color/image_raw": Image,
            "color/image_raw": Image,
        }
        publishers = [node.create_publisher(kind, topic, 5) for topic, kind in topics.items()]
        node.create_publisher(Image, "depth/image_rect_raw", 5)
        shown = [frames[0]]

        def publish():
            frame, head = shown[-1], header(node.get_clock().now().nanoseconds, "")
            messages = (
                camera_info_message(head, frame.camera, frame.size),
                image_message(head, frame.depth, "32FC1"),
                image_message(head, frame.rgb),
            )
            for publisher, message in zip(publishers, messages, strict=True):
                publisher.publish(serialize(message))

        node.create_timer(0.05, publish)
        expect(page.locator("#state")).to_have_text("watching")
        page.wait_for_timeout(1000)
        page.click("#freeze")
        draw(page, frames[0].truth.boxes[0], (640, 480), "tin")
        page.click("#start")
        shown.append(frames[5])
        expect(page.locator("#saved")).to_contain_text("2 samples")
    for sample in review.samples(tmp_path):
        image = read_pending(sample.record).image
        assert (tmp_path / image["depth_file_name"]).exists()
        assert image["camera_matrix"] == pytest.approx(frames[0].camera.matrix.ravel())


def test_the_console_keeps_a_flight_safe_on_a_laptops_screen(browser, tmp_path):
    with console(browser, "collect", "--sim", "--out", tmp_path) as (page, _):
        page.set_viewport_size({"width": 1366, "height": 657})
        state, faults = page.locator("#state"), []

        def check(name, locator, assertion, *values, **options):
            try:
                getattr(expect(locator), assertion)(*values, timeout=2500, **options)
            except AssertionError:
                faults.append(name)

        page.click("#takeoff")
        expect(state).to_have_text("hovering")
        page.evaluate("dispatchEvent(new Event('blur'))")
        expect(page.locator("#reason")).to_have_text("no operator")
        page.evaluate("dispatchEvent(new Event('focus'))")
        check("a stale reason", page.locator("#reason"), "to_be_empty")

        page.click("#freeze")
        draw(page, [400, 325, 560, 555], (960, 720), "box")
        page.click("#freeze")
        page.check("#add")
        draw(page, [100, 100, 200, 200], (960, 720), "other", presses=2)
        page.wait_for_timeout(1500)
        check("a doubled box", page.locator("#targets li"), "to_have_count", 2)
        page.select_option("#pattern", "orbit")
        page.evaluate("scrollTo(0, 0)")
        check("cut motors", page.locator("#guard summary"), "to_be_in_viewport", ratio=1)
        page.screenshot(path=tmp_path / ".laptop.png")

        page.check("#clearance")
        page.keyboard.down("Space")
        expect(state).to_have_text("pattern")
        page.uncheck("#clearance")
        check("unticking", state, "to_have_text", "hovering")
        page.keyboard.up("Space")
        page.check("#clearance")
        page.keyboard.press("ArrowUp", delay=100)
        check("flying elsewhere", page.locator("#clearance"), "not_to_be_checked")

        page.click("#pattern")
        if page.evaluate("document.querySelector('#pattern').matches(':open')"):
            faults.append("a list that takes the keys")
        page.keyboard.press("Escape")
        check("Esc", state, "to_have_text", re.compile("landing|grounded"))
        assert not faults
