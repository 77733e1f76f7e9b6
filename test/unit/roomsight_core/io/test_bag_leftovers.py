"""What rosbag2 leaves after a crash or a reindex, and what else a robot's bag holds."""

import shutil
import sqlite3
import sys
from contextlib import closing

import cv2
import numpy as np
import pytest
import zstandard

from bags import GREY, colours, compressed, stamped, write_messages
from roomsight_core.datasets.sources import read_frames
from roomsight_core.messages.images import image_message
from roomsight_core.messages.serialization import message
from roomsight_core.types.errors import InputError


def greys(path):
    return [int(frame.rgb[0, 0, 0]) - 90 for frame in read_frames(path, depth=True)]


def with_service_events(root):
    def add(writer):
        definition = "service_msgs/ServiceEventInfo info\n---\nbool on"
        writer.add_connection(
            "/lamp/_service_event",
            "demo/srv/Lamp_Event",
            msgdef=definition,
            rihs01="RIHS01_" + "0" * 64,
        )

    return write_messages(root / "run", colours(), also=add)


def without_metadata(root, storage="MCAP", compression=None):
    (write_messages(root / "run", colours(), storage, compression) / "metadata.yaml").unlink()
    return root / "run"


def with_empty_metadata(root):
    (write_messages(root / "run", colours()) / "metadata.yaml").write_text("")
    return root / "run"


def split_with_stale_metadata(root):
    """The crash came as the third file was opened."""
    write_messages(root / "run", colours()[:2])
    (write_messages(root / "more", colours()[2:]) / "more.mcap").rename(root / "run/run_1.mcap")
    (root / "run/run.mcap").rename(root / "run/run_0.mcap")
    (root / "run/run_2.mcap").touch()
    return root / "run"


def with_a_write_ahead_log(root):
    source = next(without_metadata(root, "SQLITE3").iterdir())
    with closing(sqlite3.connect(source, isolation_level=None)) as database:
        database.execute("CREATE TABLE copy AS SELECT * FROM messages")
        database.execute("DELETE FROM messages")
        database.execute("PRAGMA journal_mode=WAL")
        database.execute("INSERT INTO messages SELECT * FROM copy")
        return shutil.copytree(root / "run", root / "crashed")


LEFTOVERS = {
    "service events": with_service_events,
    "a folder called .bag": lambda root: write_messages(root / "run.bag", colours(), "SQLITE3"),
    "no metadata": without_metadata,
    "no metadata, compressed messages": lambda root: without_metadata(root, "SQLITE3", "MESSAGE"),
    "empty metadata": with_empty_metadata,
    "a lone compressed file": lambda root: next(without_metadata(root, "MCAP", "FILE").iterdir()),
    "stale metadata": split_with_stale_metadata,
    "a write-ahead log": with_a_write_ahead_log,
}


@pytest.mark.parametrize("kind", LEFTOVERS)
def test_every_frame_is_read_and_the_bag_is_left_as_it_is(tmp_path, kind):
    path = LEFTOVERS[kind](tmp_path)
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    assert greys(path) == [0, 1, 2, 3, 4]
    assert {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()} == before


@pytest.mark.parametrize("name", ["cut.mcap", "cut.mcap.zstd"])
def test_a_cut_off_mcap_gives_its_whole_chunks_and_says_so(tmp_path, caplog, name):
    noise = np.random.default_rng(0).integers(0, 255, (8, 480, 640, 3), np.uint8)
    rows = [("/image", image_message(stamped(n), rgb)) for n, rgb in enumerate(noise)]
    whole = (write_messages(tmp_path / "run", rows) / "run.mcap").read_bytes()
    whole = zstandard.compress(whole) if name.endswith("zstd") else whole
    (tmp_path / name).write_bytes(whole[: len(whole) * 2 // 3])
    np.testing.assert_array_equal([frame.rgb for frame in read_frames(tmp_path / name)], noise[:4])
    assert "cut off" in caplog.text and "4 messages" in caplog.text


def test_a_compressed_file_is_unpacked_once(tmp_path):
    path, opened = write_messages(tmp_path / "run", colours(), compression="FILE"), []
    watched = [str(next(path.glob("*.zstd")))]
    sys.addaudithook(
        lambda event, args: event == "open" and str(args[0]) in watched and opened.append(1)
    )
    assert len(greys(path)) == 5 and len(opened) == 1
    watched.clear()


def test_a_video_codec_is_named_once(tmp_path, caplog):
    rows = [("/image_compressed", compressed(n, "h264", b"\0\0\0\1gd")) for n in range(3)]
    with pytest.raises(InputError, match="h264"):
        greys(write_messages(tmp_path / "run", rows))
    assert not caplog.text


def test_other_transports_of_a_camera_are_not_more_cameras(tmp_path):
    rows = [
        ("/eye/image/compressed", compressed(n, "png", cv2.imencode(".png", GREY + n)[1]))
        for n in range(5)
    ]
    rows += [(f"/eye/{name}/zstd", compressed(0, "zstd", b"1234")) for name in ("image", "depth")]
    rows += [("/eye/image/compressedDepth", compressed(0, "rgb8; compressedDepth", b""))]
    assert greys(write_messages(tmp_path / "run", rows)) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("encoding", "chroma"),
    [
        ("nv21", [181, 85] * 4),
        ("nv12", [85, 181] * 4),
        ("nv24", [85, 181] * 16),
        ("i420", [85] * 4 + [181] * 4),
    ],
)
def test_planar_yuv_keeps_its_colours(tmp_path, encoding, chroma):
    data = np.array([116] * 16 + chroma, np.uint8)
    rows = [("/image", message("sensor_msgs/Image", stamped(0), 4, 4, encoding, 0, 4, data))]
    (frame,) = read_frames(write_messages(tmp_path / "run", rows))
    assert np.abs(frame.rgb.astype(int) - [200, 90, 30]).max() <= 2
