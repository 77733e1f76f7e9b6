import shutil

import pytest

import roomsight
from drone_collector_ros.store import review
from drone_collector_ros.store.edits import remove_samples
from layouts import write
from roomsight_core.datasets.load import load_dataset
from squares import BOXES, FRAMES, HIDDEN, edit_files, labels, renumber, stringify, strip


def files(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def names(root):
    return {pair for _, _, pairs in labels(root) for pair in pairs}


def test_an_empty_pending_folder_changes_nothing(label, tmp_path):
    capture = label("red", "mug").capture
    before = files(tmp_path)
    (tmp_path / "pending" / capture).mkdir(parents=True)
    assert roomsight.refine(tmp_path).kept == 0
    assert files(tmp_path) == before


def test_a_rejected_frame_is_kept_and_can_be_labelled_later(label, tmp_path):
    assert label("red", "mug").kept == FRAMES - 1
    (picture,) = tmp_path.rglob(f"*-{HIDDEN:07}.jpg")
    box = BOXES["green"] + [0, HIDDEN, 0, 0]
    assert roomsight.label(picture.parent, tmp_path, box=box, name="jar").kept == 1
    assert sorted(load_dataset(tmp_path).classes) == ["jar", "mug"]


def test_a_removed_sample_goes_to_the_trash_with_its_labels(label, tmp_path):
    label("red", "mug")
    file = review.samples(tmp_path)[-1].file
    picture = (tmp_path / file).read_bytes()
    remove_samples(tmp_path, [file])
    trash = files(tmp_path / ".trash").values()
    assert picture in trash and any(b'"mug"' in each and b"bbox" in each for each in trash)


@pytest.mark.parametrize(
    "edited",
    [["train"], ["spare"], ["train", "val", "test", "spare"]],
    ids=["train", "spare", "all"],
)
@pytest.mark.parametrize("edit", [renumber, strip, stringify])
def test_another_tools_edit_changes_no_class_and_no_split(label, tmp_path, edit, edited):
    label("red", "mug")
    label("green", "jar", video=1)
    before = labels(tmp_path)
    edit_files(tmp_path, edit, edited)
    dataset = load_dataset(tmp_path)
    assert labels(tmp_path) == before
    assert all(
        each.truth.exhaustive == set(each.truth.names) and each.capture
        for each in dataset.splits["train"]
    )
    assert any("masks" in problem for problem in dataset.problems) == (
        edit is strip and edited != ["spare"]
    )
    label("green", "jar")
    assert names(tmp_path) == {("red", "mug"), ("green", "jar")}
    assert len(review.samples(tmp_path)) == 2 * FRAMES


@pytest.mark.parametrize(
    ("again", "name"), [({"shift": 1}, "mug"), ({}, "cup"), ({"every": 3, "shift": 1}, "cup")]
)
def test_labelling_an_object_again_replaces_its_labels(label, tmp_path, again, name):
    label("red", "mug")
    frames, pictures = [row[:2] for row in labels(tmp_path)], len(list(tmp_path.rglob("*.jpg")))
    assert label("red", name, **again).kept == (4 if "every" in again else FRAMES - 1)
    assert labels(tmp_path) == [(*frame, [("red", name)]) for frame in frames]
    assert len(list(tmp_path.rglob("*.jpg"))) == pictures and load_dataset(tmp_path).classes == [
        name
    ]


def test_an_older_capture_that_waited_does_not_undo_a_correction(label, tmp_path):
    label("red", "mgu", refine=False)
    label("red", "mug")
    roomsight.refine(tmp_path)
    assert names(tmp_path) == {("red", "mug")}


def test_a_second_object_joins_the_first_ones_pictures(label, tmp_path):
    label("red", "mug")
    assert label("green", "mug").kept == FRAMES
    both = [("green", "mug"), ("red", "mug")]
    assert all(pairs == both for _, frame, pairs in labels(tmp_path) if frame != HIDDEN)


def test_pictures_deleted_by_hand_are_made_again(label, tmp_path):
    capture = label("red", "mug").capture
    before = labels(tmp_path)
    shutil.rmtree(tmp_path / "images" / capture)
    label("red", "mug")
    assert labels(tmp_path) == before


def test_the_users_own_files_among_the_pictures_are_left_alone(label, tmp_path):
    capture = label("red", "mug", refine=False).capture
    mine = {
        f"images/{capture}/{name}": "mine" for name in ("notes.txt", f"{capture}-0000000-crop.txt")
    }
    write(tmp_path, mine | {f"pending/{capture}/notes.txt": "mine"})
    roomsight.refine(tmp_path)
    remove_samples(tmp_path, [review.samples(tmp_path)[-1].file])
    assert list(files(tmp_path).values()).count(b"mine") == 3 and all(
        (tmp_path / name).exists() for name in mine
    )
