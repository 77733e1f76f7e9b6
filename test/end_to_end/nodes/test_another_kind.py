"""A detector from another package runs wherever ours do."""

import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

import bright_spot
import roomsight
from commands import refusal, run_json
from layouts import write
from roomsight_core.datasets.writing import write_split
from synthetic import white_box_data


def test_a_kind_from_an_entry_point_runs_everywhere(tmp_path, monkeypatch):
    files = {
        "spots-1.dist-info/METADATA": "Name: spots\nVersion: 1\n",
        "spots-1.dist-info/entry_points.txt": "[roomsight.detectors]\nspot=bright_spot:BrightSpot",
        "model/model.json": json.dumps({"kind": "spot", "classes": ["spot"]}),
    }
    model, frame = write(tmp_path, files) / "model", white_box_data().examples[0].frame
    frame = replace(
        frame, truth=replace(frame.truth, names=["spot"]), depth=np.full((240, 320), 2.0)
    )
    write_split([frame] * 4, ["spot"], tmp_path / "data" / "test")
    assert "no installed package runs a 'spot' model" in refusal("eval", model, tmp_path / "data")

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{Path(bright_spot.__file__).parent}", prepend=":")
    found = roomsight.Detector(model)(frame.rgb, frame.depth, frame.camera_or_assumed().matrix)
    assert found.boxes.tolist() == frame.truth.boxes.tolist() and found.boxes_3d[0, 2] == 2
    assert run_json("eval", model, tmp_path / "data")["map50"] == 1
    assert len(run_json("detect", model, tmp_path / "data")["frames"][3]["detections"]) == 1
    bag = roomsight.make_bag(tmp_path / "data", tmp_path / "a.mcap", fps=8).bag
    before = dict(os.environ)
    replayed = roomsight.replay(model, bag)
    assert (replayed.map50, replayed.processed_3d, replayed.runtime) == (1, 4, "NumPy, none")
    assert os.environ == before
