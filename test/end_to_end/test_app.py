"""The app in headless Chromium, against the real command."""

import json
import socket
from fractions import Fraction
from urllib.parse import urlsplit

import av
import numpy as np
import pytest
from playwright.sync_api import expect

import roomsight
from browser import MARKUP, drag, on_screen, opened, served, status_of
from collected import collected
from roomsight_core.io.images import write_image
from roomsight_core.scene import captures
from roomsight_core.scene.room import furnish, products
from roomsight_core.types.boxes import iou

SLOW = 120_000  # milliseconds, for a step that loads a model
TIMES = [0, 40, 300, 330, 620, 700, 1250, 1300, 1900]  # milliseconds


def views(seed, count):
    room = furnish(np.random.default_rng(seed), products()[1:2], look_alikes=0)
    return list(captures.orbit(room, "tea tin", count, laps=0.03))


@pytest.fixture(scope="module")
def frames():
    return views(21, len(TIMES))


@pytest.fixture(scope="module")
def video(frames, tmp_path_factory):
    """As a phone saves it: HEVC, on its side, at a variable frame rate."""
    path = tmp_path_factory.mktemp("video") / "IMG 0001.MOV"
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx265", 30, {"x265-params": "log-level=none:crf=16"})
        stream.codec_context.width, stream.codec_context.height = 480, 640
        stream.codec_context.time_base = Fraction(1, 1000)
        stream.set_display_rotation(-90)
        for time, frame in zip(TIMES, frames, strict=True):
            picture = av.VideoFrame.from_ndarray(np.rot90(frame.rgb).copy(), "rgb24")
            picture.pts, picture.time_base = time, Fraction(1, 1000)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return path


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def draw(page, box, name=None):
    expect(page.locator(".editor image[href]")).to_be_visible()
    drag(page, on_screen(page, box))
    if name:
        page.keyboard.type(name)


def labels(root):
    return [each.labels for each in roomsight.dataset_catalogue(root).frames if each.labels]


def test_from_a_phone_video_to_detections_and_corrections(
    browser, sam_weights, frames, video, tmp_path
):
    root, (other,) = tmp_path / "objects", views(5, 1)
    write_image(tmp_path / "other room.jpg", other.rgb)
    with opened(browser, "app", root) as (page, _):
        page.set_input_files("input[type=file]", video)
        page.get_by_label("Frame", exact=True).fill("2")
        expect(page.locator(".frame")).to_have_text("Frame 3 of 9")
        page.wait_for_timeout(300)
        box = frames[2].truth.boxes[0]
        draw(page, box + 25, MARKUP)
        draw(page, box)
        draw(page, [20, 20, 90, 90], "wrong")
        expect(page.locator(".boxes li")).to_have_count(2)
        page.locator(".boxes li").last.get_by_role("button").click()
        expect(page.locator(".box path")).not_to_have_attribute("d", "", timeout=SLOW)
        page.click("#start")

        expect(page.locator(".tiles figure")).to_have_count(3, timeout=SLOW)
        expect(page.locator("figcaption").first).to_contain_text(MARKUP)
        for (label,), index in zip(labels(root), (2, 6, 8), strict=True):
            assert iou(np.array(label.box), frames[index].truth.boxes[0]) > 0.85
        page.locator(".tiles .remove").last.click()
        expect(page.locator("#undo")).to_have_text("Undo: remove 1 frame")
        press(page, "Objects")
        press(page, "Rename")
        page.keyboard.type("tin\n")
        expect(page.locator("h3")).to_have_text("tin")

        press(page, "Teach and try")
        page.click("#teach")
        expect(page.locator("#teach")).to_have_text("Teach again", timeout=SLOW)
        page.set_input_files("input[type=file]", tmp_path / "other room.jpg")
        expect(page.locator("#found")).to_have_text("Found: tin")
        page.mouse.click(*on_screen(page, other.truth.boxes[0]).mean(0))
        expect(page.locator("#undo")).to_contain_text("is not tin")
        assert len(list(root.glob("rejected/*.json"))) == 1
        page.click("#undo")
        expect(page.locator("#undo")).to_contain_text("rename")
        expect(page.locator("#found")).to_have_text("Found: tin")
        draw(page, other.truth.boxes[0], "tin\n")
        expect(page.locator("#notice")).to_contain_text("Added a view of tin", timeout=SLOW)
        assert len(labels(root)) == 3 and page.title() == "roomsight"


def test_reviewing_renaming_and_undoing(browser, sam_weights, tmp_path):
    collected(root := tmp_path / "objects", "a", "mug", 6, "none")
    collected(root, "b", "jar", 3, "none")
    with opened(browser, "app", root) as (page, _):
        expect(page.locator(".card summary")).to_have_text(
            ["3 labels in 1 capture", "6 labels in 1 capture"]
        )
        page.locator(".card").last.get_by_role("button", name="Review").click()
        page.locator(".tiles .remove").first.dblclick(delay=150)
        expect(page.locator("#undo")).to_have_text("Undo: remove 1 frame")
        assert len(labels(root)) == 8
        press(page, "Select all or none")
        press(page, "Remove 5 frames")
        expect(page.locator(".gone")).to_have_count(6)
        for count in (5, 6):
            page.click("#undo")
            expect(page.locator(".tiles figure:not(.gone)")).to_have_count(count)

        page.locator(".tiles .picture").first.click()
        page.locator("dialog .boxes input").fill("cup")
        page.get_by_label("Zoom in").click()
        page.click("#save")
        expect(page.locator(".tiles figure")).to_have_count(5)
        assert sorted(each.name for (each,) in labels(root)) == ["cup"] + ["jar"] * 3 + ["mug"] * 5

        press(page, "Objects")
        press(page, "Rename")
        page.keyboard.type("MUG\n")
        expect(page.locator("h3")).to_have_text(["jar", "mug"])
        press(page, "Remove")
        expect(page.locator("h3")).to_have_text(["mug"])
        assert len(labels(root)) == 6

        (tmp_path / "notes.mp4").write_text("not a video")
        page.set_input_files("input[type=file]", tmp_path / "notes.mp4")
        expect(page.locator("#notice.bad")).to_contain_text("notes.mp4")
        expect(page.locator("#notice")).to_be_in_viewport(ratio=1)


def test_a_kill_loses_nothing_and_the_next_start_says_where_it_stood(
    browser, sam_weights, frames, video, tmp_path
):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        arguments = "app", tmp_path / "objects", "--port", probe.getsockname()[1]
    with opened(browser, *arguments) as (page, process):
        page.set_input_files("input[type=file]", video)
        draw(page, frames[0].truth.boxes[0], "tin")
        page.click("#start")
        expect(page.locator("#job-title")).to_have_text("Labelling")
        process.kill()
        expect(page.locator("#notice")).to_contain_text("No link")
        with served(*arguments) as (_, url):
            page.goto(f"{page.url.partition('#')[0]}#{urlsplit(url).fragment}")
            expect(page.locator("#job-title")).to_contain_text("was interrupted")
            expect(page.locator(".boxes input")).to_have_value("tin")
            press(page, "Go on")
            expect(page.locator(".tiles figure")).to_have_count(4, timeout=SLOW)


def test_label_without_a_box_asks_in_the_browser(browser, frames, video, tmp_path):
    options = "--out", tmp_path, "--no-refine", "--name", "tin", "--json"
    with opened(browser, "label", video, *options) as (page, process):
        draw(page, frames[0].truth.boxes[0])
        expect(page.locator(".boxes input")).to_have_value("tin")
        page.click("#start")
        expect(page.locator(".tiles figure")).to_have_count(4, timeout=SLOW)
        page.click("#finish")
        rows = json.loads(process.communicate(timeout=30)[0])["frames"]
    assert rows[0]["box"] == pytest.approx(frames[0].truth.boxes[0], abs=2)
    assert [row["index"] for row in rows] == [0, 4, 6, 8]


def test_only_its_own_page_is_served_and_only_the_datasets_pictures(tmp_path):
    collected(root := tmp_path / "objects", "a", "mug", 2, "none")
    write_image(tmp_path / "private.jpg", np.zeros((8, 8, 3), np.uint8))
    listed = roomsight.dataset_catalogue(root).frames[0].file
    with served("app", root) as (_, url):
        token = f"token={urlsplit(url).fragment}"
        assert status_of(url, f"/picture?file={listed}&{token}") == 200
        assert status_of(url, f"/picture?file={listed}") == 403
        assert status_of(url, f"/do/undo?{token}", "POST", Origin="http://elsewhere.invalid") == 403
        for file in ("../private.jpg", tmp_path / "private.jpg"):
            assert status_of(url, f"/picture?file={file}&{token}") == 400
