"""The Python API, as a script or a notebook uses it."""

import inspect
import logging
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import roomsight
from commands import run_json
from roomsight.cli.commands import app
from roomsight_core.io.images import read_image
from roomsight_core.utils.process import NO_TELEMETRY

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"
WATCHED = """
import gc, logging, os, random, signal, sys, threading, warnings
import cv2, numpy, torch

def process():
    return {
        "environment": dict(os.environ),
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "hooks": (threading.excepthook, sys.excepthook, signal.getsignal(signal.SIGINT)),
        "threads": (cv2.getNumThreads(), torch.get_num_threads()),
        "random": (torch.get_rng_state().tolist(), numpy.random.get_state()[1].tolist()),
        "logging": (logging.root.level, logging.root.handlers[:]),
        # glibc gives a large block back when it is freed, unless it was told to keep it.
        "allocator": returned(),
    }

def returned():
    import psutil
    block = numpy.ones(2**25)
    held = psutil.Process().memory_info().rss
    del block
    return held - psutil.Process().memory_info().rss > 2**27

SCRIPT
"""


def test_the_manuals_script_runs_and_leaves_its_process_as_it_found_it(rooms, tmp_path):
    script = re.search(r"```python\n(import logging.*?)```", MANUAL.read_text(), re.S)[1]
    script = script.replace("steps=3000", "steps=30").replace("logging.basicConfig", "dict")
    shutil.copytree(rooms, tmp_path / "cards")
    shutil.copy(rooms / "test/000001.jpg", tmp_path / "photo.jpg")
    check = (
        "changed = [k for k, v in process().items() if v != before[k]]; assert not changed, changed"
    )
    program = WATCHED.replace("SCRIPT", f"before = process()\n{script}\n{check}")
    environment = {k: v for k, v in os.environ.items() if k not in NO_TELEMETRY}
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and not done.stderr, done.stderr
    assert read_image(tmp_path / "found.jpg").shape == (360, 640, 3)


@pytest.mark.parametrize(
    ("words", "function"),
    [
        ("demo", "demo"),
        ("collect", "collect"),
        ("label", "label"),
        ("refine", "refine"),
        ("dataset info", "dataset_info"),
        ("train", "train"),
        ("eval", "evaluate"),
        ("detect", "detect"),
        ("bag make", "make_bag"),
        ("replay", "replay"),
    ],
)
def test_every_option_is_a_keyword_with_the_same_default(words, function):
    command = typer.main.get_command(app)
    for word in words.split():
        command = command.commands[word]
    keywords = inspect.signature(getattr(roomsight, function)).parameters
    options = [
        each for each in command.params if each.opts[0].startswith("--") and each.name != "as_json"
    ]
    assert options and function in dir(roomsight)
    for option in options:
        default = keywords[option.opts[0][2:]].default
        assert option.required or str(default) == str(option.default)


def test_a_result_has_the_jsons_keys_as_attributes_and_shows_as_a_table(model, rooms):
    result, printed = (
        roomsight.evaluate(str(model), rooms, split="val"),
        run_json("eval", model, rooms, "--split", "val"),
    )
    assert result.to_json() == printed and set(printed) <= set(dir(result))
    assert result.classes["tea tin"].map50 == printed["classes"]["tea tin"]["map50"]
    assert "<td>tea tin</td>" in result._repr_html_() and "mAP50" in repr(result)


def test_drawing_takes_either_kind_of_result(model, photo, tmp_path):
    roomsight.draw(photo, roomsight.Detections()).save(tmp_path / "a.png")
    drawn = roomsight.draw(photo, roomsight.Detector(model)(photo))
    listed = roomsight.detect(model, tmp_path / "a.png").frames[0].detections
    assert (drawn != photo).any() and (
        roomsight.draw(tmp_path / "a.png", listed) != drawn
    ).mean() < 0.01
    assert drawn._repr_jpeg_()[:2] == b"\xff\xd8"


def test_errors_speak_of_arguments(model, rooms, tmp_path):
    calls = {
        "`minutes` must be above 0": lambda: roomsight.train(
            "dunet", rooms, out=tmp_path, minutes=0
        ),
        "`overwrite=True`": lambda: roomsight.train("dunet", rooms, out=model),
        "`steps`: input should be a valid integer": lambda: roomsight.train(
            "dunet", rooms, out=tmp_path, steps="many"
        ),
        "`set` long_side": lambda: roomsight.train(
            "dunet", rooms, out=tmp_path, set={"long_side": 100}
        ),
        "one `name`": lambda: roomsight.label("a.mp4", tmp_path, box=(1, 2, 30, 40)),
        "`every`: input should be greater than 0": lambda: roomsight.label(
            "a.mp4", tmp_path, every=0
        ),
    }
    for text, call in calls.items():
        with pytest.raises(roomsight.InputError, match=text) as error:
            call()
        assert "--" not in str(error.value)


def test_problems_go_to_the_standard_logger(rooms, tmp_path, caplog, capsys):
    copy = shutil.copytree(rooms / "val", tmp_path / "val")
    (copy / "000001.jpg").write_text("not a picture")
    info = roomsight.dataset_info(tmp_path, classes={"thing": ["tea tin", "tool case"]})
    assert info.classes == ["thing"]
    assert caplog.record_tuples == [("roomsight", logging.WARNING, info.problems[0])]
    assert not capsys.readouterr().out
