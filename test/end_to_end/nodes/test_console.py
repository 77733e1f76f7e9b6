"""The console in headless Chromium, against the real commands."""

import json
import re
import signal
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from browser import MARKUP, drag, opened, status_of
from drone_collector_ros.store import review
from drone_collector_ros.store.journal import read_pending
from roomsight_core.messages.camera_info import camera_info_message
from roomsight_core.messages.images import image_message
from roomsight_core.messages.serialization import header, serialize
from roomsight_core.scene import captures
from roomsight_core.scene.room import furnish, products

FAKE_PAD = """const buttons = Array.from({length: 17}, () => ({}));
window.pad = {mapping: "standard", axes: [0, 0, 0, 0], buttons};
navigator.getGamepads = () => [window.pad];"""


@pytest.fixture(scope="module")
def frames():
    room = furnish(np.random.default_rng(21), products()[1:2], look_alikes=0)
    return list(captures.orbit(room, "tea tin", 20, laps=0.04))


def console(browser, *arguments):
    viewport = {"width": 1300, "height": 860}
    return opened(browser, *arguments, "--json", viewport=viewport, script=FAKE_PAD)


def draw(page, box, size, name, presses=1):
    expect(page.locator("#naming")).to_be_visible()
    page.wait_for_timeout(400)
    area = page.locator("#video").bounding_box()
    corners = np.reshape(box, (2, 2)) / size * [area["width"], area["height"]] + [
        area["x"],
        area["y"],
    ]
    drag(page, corners)
    page.keyboard.type(name)
    if presses == 1:
        page.keyboard.press("Enter")
    else:
        page.evaluate("for (const _ of [1, 2]) document.querySelector('#track').click()")
    expect(page.locator("#targets li").last).to_contain_text(
        f"{name}: tracking" if presses == 1 else name
    )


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

        page.keyboard.press("Digit4")
        page.keyboard.press("Space", delay=200)
        expect(page.locator("#notice")).to_contain_text("confirm")
        page.keyboard.press("KeyC")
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
        expect(page.locator("#count")).to_have_text(f"({count})")
        page.locator("#grid button").first.dblclick(delay=150)
        expect(page.locator("#saved")).to_have_text(f"{count - 1} samples saved")
        assert len(review.samples(tmp_path)) == count - 1
        page.click("#undo")
        expect(page.locator("#count")).to_have_text(f"({count})")
        page.fill("#rate-flip", "-4")
        page.keyboard.press("Enter")
        expect(page.locator("#rate-flip")).to_have_value("1")
        assert page.title() == "roomsight console"
        assert "brightness" not in {
            read_pending(each.record).filter for each in review.samples(tmp_path)
        }
        process.send_signal(signal.SIGINT)
        assert json.loads(process.communicate(timeout=15)[0])["saved"] == count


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
