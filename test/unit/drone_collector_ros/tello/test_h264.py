import numpy as np
import pytest

from drone_collector_ros.simulator.encoder import Encoder
from drone_collector_ros.tello.h264 import Decoder
from roomsight_core.scene import textures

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
