from contextlib import closing

import numpy as np
import pytest

from drone_collector_ros.filter_rates import parse_rates
from drone_collector_ros.live_capture import LiveCapture
from drone_collector_ros.simulator.encoder import Encoder
from drone_collector_ros.store import review
from drone_collector_ros.tello.h264 import Decoder
from roomsight_core.boxes import overlap
from roomsight_core.frame import Frame
from roomsight_core.scene import captures, textures
from roomsight_core.scene.room import furnish, products

SCENE = textures.printed(np.random.default_rng(3), 1200)


def decoded(datagrams):
    decoder = Decoder()
    pictures = (each for datagram in datagrams for each in decoder.feed(datagram))
    return [
        (picture.to_ndarray(format="rgb24")[::8, ::8].tobytes(), clean)
        for picture, clean in pictures
    ]


@pytest.fixture(scope="module")
def stream():
    encoder = Encoder()
    return [
        d
        for shift in range(120)
        for d in encoder.datagrams(SCENE[shift : shift + 720, :960].copy())
    ]


def test_red_stays_red():
    datagrams = Encoder().datagrams(np.full((720, 960, 3), (220, 0, 0), np.uint8))
    (pixels, clean), *_ = decoded(datagrams)
    assert clean and list(pixels[:3]) == pytest.approx([220, 0, 0], abs=5)


@pytest.mark.parametrize(("joined", "loss"), [(40, 0), (0, 0.03), (7, 0.03)])
def test_only_exact_pictures_are_called_clean(stream, joined, loss):
    exact = {pixels for pixels, _ in decoded(stream)}
    rng = np.random.default_rng(joined)
    pictures = decoded(datagram for datagram in stream[joined:] if rng.random() >= loss)
    clean = {pixels for pixels, is_clean in pictures if is_clean}
    assert clean and clean < exact
    assert not loss or any(pixels not in exact for pixels, _ in pictures)


def test_noise_does_not_stop_the_decoder(stream):
    rng = np.random.default_rng(0)
    noise = [
        b"\0\0\1" * int(rng.integers(2)) + rng.bytes(rng.choice([0, 1, 9, 1457]))
        for _ in range(300)
    ]
    assert decoded([*noise, *stream])[-1] == decoded(stream)[-1]


def watching(root):
    capture = LiveCapture(root, 0.5, parse_rates("none"))
    capture.see(Frame(SCENE[:240, :320]))
    capture.draw(capture.held_at(None), np.array([100.0, 80, 200, 180]), "print")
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
    with closing(LiveCapture(tmp_path, 0.5, {})) as capture:
        capture.see(frame)
        frozen = capture.held_at(None)
        for shift in range(4, 204, 4):
            capture.see(Frame(np.roll(frame.rgb, shift, 1)))
        capture.draw(frozen, frame.truth.boxes[0], "box")
        assert (
            overlap(capture.targets[0].tracker.sighting.box, frame.truth.boxes[0] + [200, 0] * 2)
            > 0.8
        )
