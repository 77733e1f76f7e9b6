import threading
from contextlib import closing

import cv2
import numpy as np

from drone_collector_ros.session.capture import LiveSession
from drone_collector_ros.store import review
from drone_collector_ros.store.coverage import coverage
from drone_collector_ros.store.filter_rates import parse_rates
from drone_collector_ros.store.journal import Journal, read_pending
from drone_collector_ros.tracking.tracker import Tracker
from roomsight_core.scene import captures, textures
from roomsight_core.scene.room import furnish, products
from roomsight_core.types.boxes import iou
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.frame import Frame

SCENE = textures.printed(np.random.default_rng(3), 1200)
SPECKLED = cv2.resize(np.random.default_rng(0).integers(0, 255, (24, 40, 3), np.uint8), (400, 240))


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


def test_a_box_on_a_stamped_frame_saves_with_its_camera_and_depth_through_a_turn(tmp_path):
    camera, depth = PinholeCamera.assumed(320, 240), np.full((240, 320), 1500, np.uint16)
    with closing(LiveSession(tmp_path, 0.5, {"none": 1})) as capture:
        for index in range(40):
            frame = Frame(
                SPECKLED[:, index : 320 + index], depth=depth, camera=camera, seconds=index / 30
            )
            capture.see(frame, heading=index)
            if index == 3:
                capture.draw(capture.freeze(1 / 30), np.array([100.0, 80, 200, 180]), "print")
                capture.start()
    assert np.sum(coverage(review.samples(tmp_path))["print"]) == capture.status().saved == 3
    images = [read_pending(sample.record).image for sample in review.samples(tmp_path)]
    assert all({"camera_matrix", "depth_file_name"} <= image.keys() for image in images)


def test_samples_that_a_slow_disk_drops_are_shown(tmp_path, monkeypatch):
    disk = threading.Event()
    monkeypatch.setattr(Journal, "add", lambda *_: disk.wait())
    with closing(watching(tmp_path)) as capture:
        for index in range(1, 12):
            capture.see(Frame(SCENE[:240, :320], seconds=6 * index))
        status = capture.status()
        disk.set()
    assert "4 samples" in status.problem and status.saving


def test_the_video_goes_on_while_a_late_box_catches_up(tmp_path, monkeypatch):
    with closing(LiveSession(tmp_path, 0.5, {})) as capture:
        frame, update, locked = Frame(SCENE[:240, :320]), Tracker.update, []
        for _ in range(150):
            capture.see(frame)

        def slow_update(*arguments):
            """A new frame comes for every three that are replayed."""
            locked.append(capture._lock._is_owned())
            if len(locked) % 3 == 0 and not locked[-1]:
                capture.see(frame)
            return update(*arguments)

        monkeypatch.setattr(Tracker, "update", slow_update)
        capture.draw(capture.freeze(0), np.array([100.0, 80, 200, 180]), "print")
    assert len(locked) > 100 and sum(locked) <= 3
