import av
import numpy as np
import pytest

from roomsight_core.io.video import read_video
from roomsight_core.types.errors import InputError

PATCHES = np.array([[200, 30, 30], [30, 160, 60], [40, 60, 200], [128] * 3, [255] * 3])
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
LUMA = np.array([0.2627, 0.678, 0.0593])


def hlg(light):
    """BT.2100, from the light on a display of 1,000 nits with white at 203."""
    light = light * 0.203
    light = light / (light @ LUMA)[:, None] ** (1 / 6)
    return np.where(
        light < 1 / 12,
        np.sqrt(3 * light),
        0.17883 * np.log(np.maximum(12 * light - 0.28467, 1e-9)) + 0.55991,
    )


def pq(light):
    """With white at 203 nits."""
    power = (light * 0.0203) ** 0.1593
    return ((0.8359 + 18.8516 * power) / (1 + 18.6875 * power)) ** 78.84


@pytest.mark.parametrize(("curve", "transfer"), [(hlg, 18), (pq, 16)])
def test_hdr_video_has_an_ordinary_cameras_colours(tmp_path, curve, transfer):
    signal = curve((PATCHES / 255) ** 2.2 @ TO_BT2020.T)
    luma = signal @ LUMA
    planes = (
        64 + 876 * luma,
        512 + 896 * (signal[:, 2] - luma) / 1.8814,
        512 + 896 * (signal[:, 0] - luma) / 1.4746,
    )
    frame = av.VideoFrame(160, 32, "yuv444p10le")
    for plane, values in zip(frame.planes, planes, strict=True):
        np.frombuffer(plane, "<u2").reshape(32, -1)[:, :160] = values.repeat(32).round()
    with av.open(str(tmp_path / "hdr.mov"), "w") as container:
        stream = container.add_stream("libx264", 30, width=160, height=32, pix_fmt="yuv444p10le")
        for tagged in (stream.codec_context, frame):
            tagged.color_trc, tagged.color_primaries, tagged.colorspace = transfer, 9, 9
        container.mux([*stream.encode(frame), *stream.encode()])
    (read,) = read_video(tmp_path / "hdr.mov")
    assert np.abs(read.rgb[16, 16::32] - PATCHES).max() <= 20


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "libx264"), ("a.h264", "libx264"), ("a.avi", "mjpeg")]
)
def test_a_video_over_the_limit_is_refused(tmp_path, monkeypatch, name, codec):
    with av.open(str(tmp_path / name), "w") as container:
        stream = container.add_stream(codec, 30, width=1280, height=800, pix_fmt="yuvj420p")
        container.mux([*stream.encode(av.VideoFrame(1280, 800, "yuvj420p")), *stream.encode()])
    monkeypatch.setattr("roomsight_core.io.video.MAX_PIXELS", 10**6)
    with pytest.raises(InputError, match="limit of 1 megapixels"):
        next(read_video(tmp_path / name))
