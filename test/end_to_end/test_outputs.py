"""Commands write only where they were asked to, and say what they mean."""

import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import numpy as np
import pytest

import roomsight
from collected import collected
from commands import command, refusal, run, run_json
from layouts import write
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.io.video import DEFAULT_FPS, read_video, write_video
from roomsight_core.types.frame import Frame


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def originals(rooms, tmp_path):
    (tmp_path / "home/photos/photos").mkdir(parents=True)
    for name in ("a.jpg", "photos/a.jpg"):
        shutil.copy(rooms / "test/000001.jpg", tmp_path / "home/photos" / name)
    return tmp_path / "home/photos"


@pytest.mark.parametrize(
    "case",
    ["input inside", "a link in out", "a linked folder in out", "out is a link", "linked input"],
)
def test_overwrite_never_draws_on_the_users_pictures(model, originals, tmp_path, case):
    source, out = originals, tmp_path / "out"
    out.mkdir()
    if case == "input inside":
        out = originals.parent
    elif case == "a link in out":
        (out / "a.jpg").symlink_to(originals / "a.jpg")
    elif case == "a linked folder in out":
        (out / "photos").symlink_to(originals / "photos")
    elif case == "out is a link":
        source, out = originals / "a.jpg", out / "found.jpg"
        out.symlink_to(originals / "photos/a.jpg")
    else:
        source, out = out, originals
        (source / "a.jpg").symlink_to(originals / "a.jpg")
    before = contents(originals)
    assert "error" in refusal("detect", model, source, "--out", out, "--overwrite")
    assert contents(originals) == before


def test_a_users_page_is_not_replaced_by_a_report(model, rooms, tmp_path):
    write_bag([Frame(np.zeros((48, 64, 3), np.uint8))], tmp_path / "a.mcap", 30)
    (tmp_path / "notes.html").write_text("mine")
    assert "already exists" in refusal(
        "replay", model, tmp_path / "a.mcap", "--report", tmp_path / "notes.html"
    )
    assert (tmp_path / "notes.html").read_text() == "mine"


@contextmanager
def paused_at(text, *arguments):
    with subprocess.Popen(
        command(*arguments), stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        assert any(text in line for line in process.stderr)
        process.send_signal(signal.SIGSTOP)
        try:
            yield process
        finally:
            process.send_signal(signal.SIGCONT)
            process.errors = process.communicate()[1]


def test_a_second_training_is_refused_and_a_folder_made_meanwhile_is_kept(rooms, tmp_path):
    arguments = "train", "dunet", rooms, "--out", tmp_path / "model", "--steps", 2
    with paused_at("Exporting", *arguments) as first:
        first.send_signal(signal.SIGCONT)
        while not list(tmp_path.glob(".staging*/new/model")):
            time.sleep(0.01)
        first.send_signal(signal.SIGSTOP)
        second = run(*arguments)
        write(tmp_path, {"model/thesis.txt": "mine"})
    assert (tmp_path / "model/thesis.txt").exists()
    assert second.returncode and "another roomsight" in second.stderr
    (kept,) = tmp_path.glob("*/model.json")
    assert first.returncode and str(kept.parent) in first.errors


def test_a_second_bag_is_refused_and_a_killed_ones_files_are_cleared(tmp_path):
    write_video([np.zeros((240, 320, 3), np.uint8)] * 600, tmp_path / "a.mp4", DEFAULT_FPS)
    arguments = "bag", "make", tmp_path / "a.mp4", "--out", tmp_path / "a.mcap", "--compressed"
    with subprocess.Popen(command(*arguments)) as first:
        while not list(tmp_path.glob(".staging*/new/*")):
            assert first.poll() is None
        first.send_signal(signal.SIGSTOP)
        second = run(*arguments)
        first.kill()
    assert second.returncode and "another roomsight" in second.stderr
    run_json(*arguments)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.mcap", "a.mp4"]


def test_an_out_that_cannot_be_written_is_named_before_any_work(rooms, tmp_path, monkeypatch):
    errors = refusal("train", "dunet", rooms, "--out", "/proc/model", "--steps", 2)
    assert errors.startswith("error: /proc/model") and errors.count("\n") == 1
    usage = shutil.disk_usage(tmp_path)._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(roomsight.InputError, match="disk"):
        roomsight.train("dunet", rooms, tmp_path / "model", steps=2)
    assert not list(tmp_path.iterdir())


def test_an_outputs_ending_is_honoured_or_refused(model, rooms, tmp_path):
    run_json("detect", model, rooms / "val", "--out", tmp_path / "found.webm")
    assert (tmp_path / "found.webm").is_file() and len(
        list(read_video(tmp_path / "found.webm"))
    ) == 16
    assert ".mp4" in refusal("detect", model, rooms / "val", "--out", tmp_path / "found.gif")
    assert ".mcap" in refusal("bag", "make", rooms, "--out", tmp_path / "x.bag")


def test_detect_uses_a_bags_depth(model, photo, tmp_path):
    write_bag([Frame(photo, depth=np.full((360, 640), 1.5))], tmp_path / "a.mcap", 30)
    found = run_json("detect", model, tmp_path / "a.mcap")["frames"][0]["detections"]
    assert found and [each.get("box_3d", [0] * 6)[2] for each in found] == [1.5] * len(found)


def test_a_class_that_no_picture_shows_is_named_as_not_scored(model, tmp_path):
    collected(tmp_path, "a", "tea tin")
    assert (
        "Not scored, since no picture shows them: cereal box, tool case"
        in run("eval", model, tmp_path).stdout
    )


@pytest.mark.parametrize(
    "depth",
    [np.full((360, 640), 1166.0), np.full((360, 640), 2, np.uint16)],
    ids=["float millimetres", "integer metres"],
)
def test_depth_in_the_wrong_unit_is_refused(model, photo, depth):
    with pytest.raises(roomsight.InputError, match="millimetres"):
        roomsight.Detector(model)(photo, depth, np.diag([500, 500, 1]))
