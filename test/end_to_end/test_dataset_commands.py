import pytest

import roomsight
from collected import collected
from commands import refusal, run_json
from drone_collector_ros.store.collection import create
from layouts import MUG, PEN, voc, write
from roomsight_core.io.bags.reading import Bag
from roomsight_core.types.errors import InputError


def test_bag_make_takes_a_split_and_replaces_nothing(rooms, tmp_path):
    arguments = ["bag", "make", rooms, "--split", "val", "--out", tmp_path / "val.mcap"]
    assert run_json(*arguments, "--compressed")["frames"] == Bag(tmp_path / "val.mcap").count == 16
    assert "already exists" in refusal(*arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["val.mcap"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("mug", ["mug"]),
        (" cup = Mug , blue pén,", ["cup", "blue pén"]),
        ("thing=mug+blue pén", ["thing", "thing"]),
        ("map.yaml", ["no"]),
    ],
)
def test_classes_are_chosen_renamed_and_merged(tmp_path, monkeypatch, text, names):
    monkeypatch.chdir(
        write(tmp_path, {"a.jpg": None, "a.xml": voc(MUG, PEN), "map.yaml": "no: [mug]"})
    )
    splits = run_json("dataset", "info", ".", "--classes", text)["splits"]
    assert splits["train"]["classes"] == {name: names.count(name) for name in names}


def test_a_newer_format_and_a_strangers_folder_are_refused(tmp_path):
    collected(tmp_path / "new", "a", "mug")
    for path in tmp_path.glob("new/annotations/*"):
        path.write_text(path.read_text().replace('_version": 1', '_version": 2'))
    for command in (["dataset", "info"], ["refine"]):
        assert "upgrade roomsight" in refusal(*command, tmp_path / "new")
    with pytest.raises(InputError, match="holds something else"):
        create(tmp_path)


def test_a_score_is_marked_only_if_this_model_was_trained_on_its_captures(tmp_path, model, rooms):
    collected(tmp_path / "objects", "a", "tea tin")
    assert run_json("eval", model, tmp_path / "objects")["same_capture"] is False
    roomsight.train("dunet", tmp_path / "objects", tmp_path / "model", steps=1)
    collected(tmp_path / "objects", "b", "jar")
    assert run_json("eval", tmp_path / "model", tmp_path / "objects")["same_capture"] is True
    assert run_json("eval", tmp_path / "model", rooms)["same_capture"] is False
