import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from contenders import RESULT_FILE, Task, sift
from roomsight_core.datasets.writing import write_split
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import GroundTruth
from side_by_side import report, running
from side_by_side.data import copy_dataset
from side_by_side.goals import goals
from side_by_side.plan import Contest
from side_by_side.results import Result, results_of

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
    def scored(shift, skipped=0):
        found = [
            [
                ((box + shift).tolist(), 1, task.classes()[label])
                for box, label in zip(each.boxes, each.labels, strict=True)
            ]
            for each in task.pictures("test")
        ]
        saved = {"seconds": 60, "found": [None] * skipped + found[skipped:], "device": "cpu"}
        (task.folder / RESULT_FILE).write_text(json.dumps(saved))
        return results_of([task], [{"ms": 1, "cpu_ms": 1}])[0]

    assert scored(0).map50_95 == pytest.approx(1) and scored(1000).map50 == 0
    assert scored(0).sample is None and scored(0, 20).sample == pytest.approx((4, 24, 1))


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
    parts = (
        f"{report.START.format('Trained, ' + kind)}\n{text}\n{report.END}"
        for kind, text in [("AVX-512", "kept"), ("AVX2", "old")]
    )
    (tmp_path / report.PAGE).write_text("\n".join(["before", *parts, "after"]))
    report.write_docs(tmp_path, "AVX2", [(Contest("a|<b>$^$", "objects", [task]), results)], NODE)
    page = (tmp_path / report.PAGE).read_text()
    assert page.startswith("before") and page.endswith("after") and "old" not in page
    assert "kept" in page
    assert "5.0x; 0.600 against 0.700 | **no**" in page
    assert "0.850 against YOLO26n's 0.800 | yes" in page
    assert "3.5 ms: 4.5 against 1.0 | **no**" in page and "2.5 ms: 4.5 against 2.0 | yes" in page
    assert "| 0.800 | **0.700** |" in page and r"a\|\<b\>" in page
    assert (tmp_path / report.PLOT.format("trained-avx2")).stat().st_size


def test_the_taught_detector_is_held_to_its_slowest_lead_and_its_mean(task):
    def outcome(own, proposals, ms):
        scores = {"taught": (own, 1), "SIFT": (0.5, 1), "SAM + DINOv2": (proposals, ms)}
        results = [Result(name, "", 0, 0, m, 0, t, t) for name, (m, t) in scores.items()]
        return Contest("set", "elsewhere", [task]), results

    def verdicts(*outcomes):
        return [met for *_, met in goals([outcome(*each) for each in outcomes], {})]

    win = 0.8, 0.7, 30
    assert verdicts(win, win, win, (0.8, 0.9, 30)) == [True, True]
    assert verdicts(win, win, win, (0.8, 0.7, 19)) == [True, False]
    assert verdicts(win, win, (0.6, 0.7, 30), (0.6, 0.7, 30)) == [False, False]


def test_sift_finds_a_taught_view_where_it_has_moved_to(tmp_path):
    picture = np.full((240, 320, 3), 128, np.uint8)
    picture[40:160, 40:160] = cv2.resize(
        np.random.default_rng(0).integers(256, size=(20, 20, 3), dtype=np.uint8), (120, 120)
    )
    truth = GroundTruth(np.array([[40, 40, 160, 160]]), ["print"])
    write_split([Frame(picture, truth=truth)], ["print"], tmp_path / "train")
    model = sift.load(Task("SIFT", tmp_path, tmp_path, 0, 320), None)
    ((box, _, name),) = model.call(np.roll(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), 90, 1))
    assert name == "print" and box == pytest.approx([130, 40, 250, 160], abs=2)
