import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from contenders import RESULT_FILE, Task
from side_by_side import report, running
from side_by_side.data import copy_dataset
from side_by_side.plan import Contest
from side_by_side.results import Result, result_of

NODE = {"call_ms": 1, "p50": 4.5, "p99": 6, "cores": 0.1, "megabytes": 200, "help": 0.1}
NODE |= {"sent": 9, "processed": 9, "first_detection": 1, "paced_call_ms": 2}


@pytest.fixture(scope="module")
def task(rooms, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    copy_dataset(rooms, folder / "data")
    shutil.copytree(model, folder / "model")
    return Task("DUNet", folder / "data", folder, 1, 320)


def test_no_picture_is_in_two_splits(task):
    splits = [task.pictures(split) for split in ("train", "val", "test")]
    contents = [picture.path.read_bytes() for pictures in splits for picture in pictures]
    assert all(splits) and len(splits[2]) == 24 and len(set(contents)) == len(contents)


def test_saved_detections_are_scored_against_the_test_split(task):
    def scored(shift):
        found = [
            [
                ((box + shift).tolist(), 1, task.classes()[label])
                for box, label in zip(each.boxes, each.labels, strict=True)
            ]
            for each in task.pictures("test")
        ]
        (task.folder / RESULT_FILE).write_text(json.dumps({"seconds": 60, "found": found}))
        return result_of(task, {"ms": 1, "cpu_ms": 1})

    assert scored(0).map50_95 == pytest.approx(1) and scored(1000).map50 == 0


def test_a_contender_answers_each_round_from_its_own_process(task, monkeypatch):
    monkeypatch.setattr(running, "ROUNDS", 1)
    (timing,) = running.Runner(Path(sys.executable)).time_calls([task])
    assert timing["ms"] > 0 and timing["cpu_ms"] > 0


def test_the_page_shows_where_a_peer_wins(task, tmp_path):
    ours = Result("DUNet", "int8", 10, 10.2, 0.9, 0.6, 1.0, 1.0)
    results = [
        ours,
        replace(ours, minutes=1, map50=0.85),
        Result("YOLO26n", "int8", 10, 11, 0.8, 0.7, 5.0, 9.0),
        Result("SSDLite", "float", 10, 10, 0.95, 0.5, 20.0, 40.0),
    ]
    (tmp_path / report.PAGE).write_text(f"before\n{report.START}\nold\n{report.END}\nafter")
    report.write_docs(tmp_path, [(Contest("a|<b>$^$", "objects", [task]), results)], NODE)
    page = (tmp_path / report.PAGE).read_text()
    assert page.startswith("before") and page.endswith("after") and "old" not in page
    assert "5.0x; 0.600 against 0.700 | **no**" in page
    assert "0.850 against YOLO26n's 0.800 | yes" in page
    assert "3.5 ms: 4.5 against 1.0 | **no**" in page and "2.5 ms: 4.5 against 2.0 | yes" in page
    assert "| 0.800 | **0.700** |" in page and r"a\|\<b\>" in page
    assert (tmp_path / report.PLOT).stat().st_size
