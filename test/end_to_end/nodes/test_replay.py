import shutil

import pytest

from commands import refusal, run, run_json
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.types.frame import Frame


def test_replay_scores_as_eval_does(model, rooms, tmp_path):
    run_json("bag", "make", rooms, "--out", tmp_path / "bag", "--fps", 8)
    replayed, evaluated = (
        run_json("replay", model, tmp_path / "bag"),
        run_json("eval", model, rooms),
    )
    assert replayed["sent"] == replayed["received"] == replayed["processed"] == 24
    assert replayed["processed_3d"] == 24
    assert 0 < replayed["latency_ms"]["p50"] <= replayed["latency_ms"]["p99"]
    for figure in ("map50", "tp", "fp", "fn", "accuracy"):
        assert replayed[figure] == pytest.approx(evaluated[figure], abs=1e-3)


def test_two_models_on_a_bag_without_boxes(model, photo, tmp_path):
    import roomsight

    name = roomsight.Detector(model)(photo).names[0]
    other = shutil.copytree(model, tmp_path / "<script>é")
    bag, report = tmp_path / "bag.mcap", tmp_path / "report.html"
    write_bag([Frame(photo)] * 3 + [Frame(photo * 0)], bag, fps=1, compressed=True)
    options = ["--fps", 8, "--loop", 2, "--expect", name, "--report", report]
    first, second = run_json("replay", model, other, bag, *options)
    assert first["sent"] == second["sent"] == 8
    assert (first["classes"][name]["tp"], first["classes"][name]["fn"]) == (6, 2)
    assert first["classes"] == second["classes"]
    page = report.read_text()
    assert "&lt;script&gt;é" in page and "<script>" not in page
    assert page.count("data:image/jpeg") == 8
    assert "no class 'unicorn'" in refusal("replay", model, bag, "--expect", "unicorn")


def test_the_demo_ends_with_a_report(sam_weights, tmp_path):
    done = run(
        "demo", "--out", tmp_path, "--minutes", 0.05, "--objects", 1, "--pattern", "approach"
    )
    assert done.returncode == 0, done.stderr
    assert "600 sent" in done.stdout and str(tmp_path / "report.html") in done.stdout
    assert "cereal box" in (tmp_path / "report.html").read_text()


def test_the_demo_deletes_only_its_own_files(tmp_path):
    (tmp_path / "model").mkdir()
    assert "not made by the demo" in refusal("demo", "--out", tmp_path)
