from contextlib import closing

import numpy as np

from drone_collector_ros.session.capture import LiveSession
from drone_collector_ros.store import review
from drone_collector_ros.store.filter_rates import parse_rates
from roomsight_core.scene import captures, textures
from roomsight_core.scene.room import furnish, products
from roomsight_core.types.boxes import iou
from roomsight_core.types.frame import Frame

SCENE = textures.printed(np.random.default_rng(3), 1200)


def watching(root):
    capture = LiveSession(root, 0.5, parse_rates("none"))
    capture.see(Frame(SCENE[:240, :320]))
    capture.draw(capture.freeze(), np.array([100.0, 80, 200, 180]), "print")
    capture.start()
    return capture


def test_smeared_frames_are_not_saved_and_samples_keep_their_interval(tmp_path):
    with closing(watching(tmp_path)) as capture:
        for index in range(1, 61):
            capture.see(
                Frame(SCENE[:240, index : 320 + index], seconds=index / 30), not 10 < index < 40
            )
    assert [sample.file[-6:-4] for sample in review.samples(tmp_path)] == ["55", "40", "00"]


def test_two_captures_within_one_second_are_two(tmp_path):
    for _ in range(2):
        watching(tmp_path).close()
    assert len({sample.file for sample in review.samples(tmp_path)}) == 2


def test_a_box_drawn_on_a_frozen_frame_catches_up(tmp_path):
    frame = next(
        captures.orbit(furnish(np.random.default_rng(21), products(1), 0), "cereal box", 1)
    )
    with closing(LiveSession(tmp_path, 0.5, {})) as capture:
        capture.see(frame)
        frozen = capture.freeze()
        for shift in range(4, 204, 4):
            capture.see(Frame(np.roll(frame.rgb, shift, 1)))
        capture.draw(frozen, frame.truth.boxes[0], "box")
        assert iou(capture.tracked().boxes[0], frame.truth.boxes[0] + [200, 0] * 2) > 0.8
