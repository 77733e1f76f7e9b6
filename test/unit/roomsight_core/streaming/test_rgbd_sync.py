import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from roomsight_core.messages.camera_info import camera_info_message
from roomsight_core.messages.images import image_message
from roomsight_core.messages.serialization import CAMERA_INFO, IMAGE, SECOND, header, serialize
from roomsight_core.streaming.rgbd_sync import RgbdSync
from roomsight_core.types.camera import PinholeCamera

CAMERA, PERIOD = PinholeCamera.assumed(4, 3), 1 / 30


def paired(events, stamps=True):
    """Events are (arrival, role, frame number). Gives the depth's number for each colour's."""
    sync, futures = RgbdSync(), {}
    for now, role, number in sorted(events):
        head = header(round((100 + number * PERIOD) * SECOND) * stamps, "eye")
        if role == "colour":
            futures[number] = sync.add_colour(head, CAMERA.size, now)
        elif role == "depth":
            depth = np.full((3, 4), number + 1000, np.uint16)
            sync.add_depth(IMAGE, serialize(image_message(head, depth, "16UC1")), now)
        else:
            sync.add_info(
                CAMERA_INFO, serialize(camera_info_message(head, CAMERA, CAMERA.size)), now
            )
    sync.poll(math.inf)
    found = {number: future.result(0) for number, future in futures.items()}
    pairs = {
        n: depth[0, 0] - 1000
        for n, (depth, camera) in found.items()
        if depth is not None and camera
    }
    return pairs, sync


def stream(role, numbers, delay=0.0):
    return [(number * PERIOD + delay, role, number) for number in numbers]


@given(
    st.floats(-0.25, 0.4),
    st.floats(-0.1, 0.1),
    st.sets(st.integers(5, 28), max_size=5),
    st.sampled_from([1, 2]),
)
def test_each_frame_gets_its_own_depth_or_none_in_any_order(delay, info_delay, lost, step):
    frames = range(0, 30, step)
    kept = [number for number in frames if number not in lost]
    events = (
        stream("colour", frames) + stream("depth", kept, delay) + stream("info", [0], info_delay)
    )
    assert paired(events)[0] == {number: number for number in kept}


def test_zero_stamps_pair_by_arrival_and_end_when_depth_stops():
    events = (
        stream("colour", range(1, 90)) + stream("depth", range(1, 10), 0.005) + stream("info", [0])
    )
    pairs, sync = paired(events, stamps=False)
    assert pairs == {number: number for number in range(1, 10)}
    assert "no 3D" in sync.trouble(3)


def test_a_frozen_stamp_does_not_keep_old_depth_for_ever():
    events = [(now, "colour", 1) for now in (0.1, 9)] + [(0, "depth", 1), (0, "info", 1)]
    pairs, sync = paired(events)
    assert not pairs and "depth has stopped" in sync.trouble(9)


def test_a_looping_bag_pairs_its_second_pass_too():
    first = stream("colour", range(30)) + stream("depth", range(30), 0.012) + stream("info", [0])
    pairs, sync = paired(first + [(now + 1.1, role, number) for now, role, number in first])
    assert pairs == {number: number for number in range(30)} and sync.paired == 60
