"""`label` and `refine`, with the real segmentation model."""

import subprocess
import time
from dataclasses import replace
from itertools import chain

import av
import cv2
import numpy as np
import pytest

from commands import command, refusal, run_json
from drone_collector_ros.labelling.propagation import MaskPropagator
from drone_collector_ros.labelling.refining import refine, segmenter
from drone_collector_ros.session.recording import Recording, label
from drone_collector_ros.store.journal import Journal
from roomsight_core.datasets.load import load_dataset
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.io.images import read_depth
from roomsight_core.io.video import DEFAULT_FPS, read_video, write_video
from roomsight_core.scene import captures
from roomsight_core.scene.room import furnish, products
from roomsight_core.types.boxes import iou
from roomsight_core.types.ground_truth import Annotation

THING = products()[1]
ROOM = furnish(np.random.default_rng(21), [THING], look_alikes=0)


def xywh(box):
    return ",".join(map(str, [*box[:2], *(box[2:] - box[:2])]))


@pytest.fixture(scope="module")
def sam(sam_weights):
    return segmenter(device="cpu")


@pytest.fixture(scope="module")
def arc():
    return list(captures.orbit(ROOM, THING.name, 91, laps=0.2))


@pytest.fixture(scope="module")
def video(arc, tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "arc.mp4"
    write_video((frame.rgb for frame in arc), path, DEFAULT_FPS)
    return path


def test_labels_are_tight_from_a_loose_box_after_a_kill(sam_weights, arc, video, tmp_path):
    loose = arc[0].truth.boxes[0] + [-7, -5, 6, 8]
    arguments = (
        "label",
        video,
        "--box",
        xywh(loose),
        "--name",
        "a/b",
        "--out",
        tmp_path,
        "--every",
        6,
    )
    with subprocess.Popen(command(*arguments)) as process:
        while sum(b'"counts"' in path.read_bytes() for path in tmp_path.glob("*/*/*.shot")) < 4:
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    assert "16 frames wait" in run_json("dataset", "info", tmp_path)["problems"][0]
    assert run_json("refine", tmp_path)["kept"] == 16
    frames = run_json(*arguments)["frames"]
    assert [frame["index"] for frame in frames] == list(range(0, 91, 6))
    assert min(iou(np.array(f["box"]), arc[f["index"]].truth.boxes[0]) for f in frames) > 0.9
    assert len(list(tmp_path.glob("images/*"))) == 1


@pytest.mark.parametrize("event", ["away", "covered, with a twin"])
def test_no_wrong_box_is_saved(sam, event, tmp_path):
    if event == "away":
        frames = list(captures.look_away(ROOM, THING.name, 100))
    else:
        room, walker = (
            captures.with_distractor(ROOM, THING.name, (0, -0.4)),
            captures.figure(np.random.default_rng(0)),
        )
        frames = list(captures.crossing(room, THING.name, 100, walker))
    write_video((frame.rgb for frame in frames), tmp_path / "a.mp4", DEFAULT_FPS)
    drawn = [Annotation(frames[0].truth.boxes[0], "tin")]
    rows = label(Recording(tmp_path / "a.mp4", every=10), drawn, tmp_path / "out", sam)["frames"]
    assert 4 <= sum(row["box"] is not None for row in rows) < len(rows)
    for row in filter(lambda row: row["box"], rows):
        assert iou(np.array(row["box"]), frames[row["index"]].truth.boxes[0]) > 0.5


def test_a_capture_refined_after_a_stop_is_completed_by_repeating_it(
    sam, arc, video, tmp_path, monkeypatch
):
    arguments, add = (
        (Recording(video, every=30), [Annotation(arc[0].truth.boxes[0], "tin")], tmp_path, sam),
        Journal.add,
    )

    def stopped(self, frame, index, *rest):
        if index > 30:
            raise KeyboardInterrupt
        return add(self, frame, index, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Journal, "add", stopped)
        label(*arguments)
    assert refine(tmp_path, sam)["kept"] == 2
    assert label(*arguments)["kept"] == len(load_dataset(tmp_path).splits["train"]) == 4


def test_a_blurred_frame_is_dropped(sam, arc):
    propagator, box = MaskPropagator(sam()), arc[0].truth.boxes[0]
    propagator.prompt(arc[0].rgb, box)
    assert propagator.propagate(cv2.blur(arc[1].rgb, (15, 1)), box) == "blurred"
    assert iou(propagator.propagate(arc[2].rgb, box).box, arc[2].truth.boxes[0]) > 0.8


def test_two_boxes_in_a_bag_with_depth(sam, tmp_path):
    things = products(2)
    room = captures.with_distractor(ROOM, THING.name, (0, 0.4))
    room = replace(
        room, contents=[*room.contents[:-1], replace(room.contents[-1], thing=things[0])]
    )
    frames = list(captures.orbit(room, THING.name, 16, laps=0.01))
    write_bag(frames, tmp_path / "a.mcap", 30)
    drawn = [Annotation(np.array(box), name) for box, name, _ in frames[0].truth]
    label(Recording(tmp_path / "a.mcap", rates={"none": 1}), drawn, tmp_path / "out", sam)
    samples = load_dataset(tmp_path / "out").splits["train"]
    for sample, frame in zip(samples, (frames[0], frames[15]), strict=True):
        assert sample.truth.exhaustive == set(frame.truth.names)
        np.testing.assert_allclose(sample.truth.boxes, frame.truth.boxes, atol=4)
        np.testing.assert_allclose(read_depth(sample.depth) / 1000, frame.depth, atol=0.001)


def test_capturing_needs_no_model_and_honours_rotation(arc, tmp_path):
    with av.open(str(tmp_path / "phone.mp4"), "w") as container:
        stream = container.add_stream("libx264", 30)
        stream.codec_context.width, stream.codec_context.height = 480, 640
        stream.set_display_rotation(-90)
        lying = (av.VideoFrame.from_ndarray(np.rot90(frame.rgb).copy()) for frame in arc[:31])
        for picture in chain(lying, [None]):
            container.mux(stream.encode(picture))
    assert next(read_video(tmp_path / "phone.mp4")).rgb.shape == arc[0].rgb.shape
    options = "--box", xywh(arc[0].truth.boxes[0]), "--name", "tin", "--sam", tmp_path / "nowhere"
    result = run_json("label", tmp_path / "phone.mp4", "--out", tmp_path / "out", *options)
    assert result["refined"] is False
    assert [frame["index"] for frame in result["frames"]] == [0, 15, 30]
    assert iou(np.array(result["frames"][2]["box"]), arc[30].truth.boxes[0]) > 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--box", "1,2,3", "--name", "a"], "X,Y,W,H"),
        (["--box", "600,400,640,480", "--name", "a"], "not within the 640x480 picture"),
        (["--box", "10,10,0,50", "--name", "a"], "at least 8 pixels"),
        (["--box", "10,10,50,50", "--name", " "], "name"),
        (["--box", "10,10,50,50"], "--name"),
        (["--box", "10,10,50,50", "--name", "a", "--first", "500"], "no frame"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(video, tmp_path, options, message):
    assert message in refusal("label", video, "--out", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()
