import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_collector_ros.flight import limits
from drone_collector_ros.flight.patterns import PATTERNS
from drone_collector_ros.flight.pilot import FlightMode
from drone_collector_ros.flight.state import Motion
from flights import Flight
from roomsight_core.types.errors import InputError

AHEAD = Motion(forward=0.2)


def flying(pattern, name="cereal box", distance=1.15, **faults):
    flight = Flight(**faults).hover(name, distance)
    flight.pilot.start(flight.now, pattern, clearance=True)
    return flight


@pytest.mark.parametrize(
    ("faults", "known", "message"),
    [
        ({"battery": 20}, {}, "low battery"),
        ({"heat": 92}, {}, "too hot"),
        ({"no_state": True}, {}, "no telemetry"),
        ({"no_video": True}, {}, "no video"),
        ({}, {"brightness": 8}, "too dark"),
        ({}, {"free_disk": 10**8}, "disk is nearly full"),
    ],
)
def test_takeoff_is_refused_by_name(faults, known, message):
    flight = Flight(**faults)
    vars(flight.known).update(known)
    with pytest.raises(InputError, match=message):
        flight.pilot.takeoff(flight.now)
    flight.run(3)
    assert flight.body.takeoffs == 0


def test_idle_in_the_air_it_hovers_and_with_no_operator_it_lands_in_the_end():
    flight = Flight().hover()
    flight.operator = False
    flight.run(20)
    assert (flight.state, flight.body.phase) == (FlightMode.HOVERING, "flying")
    flight.run(16)
    assert (flight.state, flight.body.phase, flight.pilot.reason) == (
        FlightMode.GROUNDED,
        "ground",
        "no operator",
    )


def test_stale_sticks_centre_within_half_a_second():
    flight = Flight().hover()
    flight.sticks = AHEAD
    flight.run(1)
    assert flight.body.sticks[1] > 0
    flight.sticks = None
    flight.run(0.45)
    assert not flight.body.sticks.any()


@pytest.mark.parametrize("fault", ["no_state", "no_video"])
def test_stale_input_means_hover_and_then_land(fault):
    flight = Flight().hover()
    flight.sticks = AHEAD
    setattr(flight.faults, fault, True)
    flight.run(1.2)
    assert flight.body.phase == "flying" and not flight.body.sticks.any()
    flight.run(9)
    assert flight.body.phase == "ground"


def test_priority():
    flight = flying("orbit")
    flight.sticks = Motion(right=0.02)
    flight.run(1)
    assert flight.state == FlightMode.PATTERN
    flight.sticks = AHEAD
    flight.run(0.1)
    assert flight.state == FlightMode.MANUAL
    flight.faults.battery = 11
    flight.run(0.1)
    assert flight.state == FlightMode.LANDING and not flight.body.sticks.any()
    flight.pilot.emergency(flight.now)
    flight.pilot.land(flight.now)
    flight.run(0.1)
    assert flight.body.phase == "falling"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("status", "lost"),
        ("status", "ambiguous"),
        ("hold", False),
        ("sticks", AHEAD),
        ("operator", False),
    ],
)
def test_an_interrupted_pattern_never_resumes(name, value):
    flight = flying("orbit")
    flight.run(3)
    usual = getattr(flight, name)
    setattr(flight, name, value)
    flight.run(0.8)
    setattr(flight, name, usual)
    flight.run(3)
    assert flight.state == FlightMode.HOVERING and not flight.body.sticks.any()


def test_blind_patterns_need_clearance_and_a_held_key():
    flight = Flight().hover("cereal box")
    with pytest.raises(InputError, match="confirm"):
        flight.pilot.start(flight.now, "retreat")
    flight.hold = False
    flight.run(1)
    with pytest.raises(InputError, match="key"):
        flight.pilot.start(flight.now, "orbit", clearance=True)


def test_height_and_closeness_are_capped():
    flight = Flight(video_delay=0.5).hover("cereal box")
    flight.sticks = Motion(forward=5)
    flight.run(10)
    assert flight.body.collisions == 0 and flight.known.target.fill > limits.MAX_FILL
    flight.sticks = Motion(up=5)
    flight.run(15)
    assert limits.CEILING - 0.1 < flight.body.position[2] < limits.CEILING + 0.2


@pytest.mark.parametrize(("delay", "distance"), [(0.2, 1.15), (1.0, 0.8), (1.0, 1.5)])
def test_an_orbit_is_stable_under_delay(delay, distance):
    flight = flying("orbit", "tea tin", distance, video_delay=delay)
    bearings, ranges = [], []

    def note():
        bearings.append(flight.aim().bearing)
        ranges.append(np.linalg.norm((flight.body.position - flight.target.middle)[:2]))
        return flight.state != FlightMode.PATTERN

    flight.run(90, note)
    assert flight.pilot.reason == "the pattern is done"
    assert np.abs(bearings).max() < 18
    assert 0.8 * distance < min(ranges) and max(ranges) < 1.3 * distance


@pytest.mark.parametrize(
    ("pattern", "axis", "reach"),
    [("arc", 0, 0.4), ("approach", 1, 0.2), ("sweep", 2, 0.2), ("retreat", 1, 0.5)],
)
def test_a_pattern_by_the_wall_moves_and_hits_nothing(pattern, axis, reach):
    flight = flying(pattern, "soap pack", video_delay=0.5)
    axes, places = flight.body.axes, []
    flight.run(
        60, lambda: places.append(axes @ flight.body.position) or flight.state != FlightMode.PATTERN
    )
    assert flight.pilot.reason == "the pattern is done" and flight.body.collisions == 0
    assert reach < np.ptp(np.array(places)[:, axis]) < 1.5


@pytest.mark.parametrize("seconds", [0, 6, 14])
def test_an_orbit_stops_soon_if_the_box_slides_onto_the_far_wall(seconds):
    flight = flying("orbit", video_delay=0.5)
    flight.run(seconds)
    body, centre = flight.body, flight.target.middle
    beyond = flight.target.foot + 4 * (centre - body.position) * [1, 1, 0]
    large = replace(flight.target.thing, size=5 * flight.target.thing.size)
    flight.target = replace(flight.target, thing=large, foot=beyond - [0, 0, 1.1])
    flight.run(12)
    assert flight.pilot.reason == "the box seems to have left the object"
    assert np.linalg.norm((body.position - centre)[:2]) < 1.15 + 0.5


def test_a_drone_found_in_the_air_is_landed():
    flight = Flight()
    flight.body.hear("takeoff")
    flight.run(10)
    assert flight.body.phase == "ground" and flight.state == FlightMode.GROUNDED


def test_a_refused_land_is_flown_by_the_sticks():
    flight = Flight().hover()
    flight.faults.dim = True
    flight.pilot.land(flight.now)
    flight.run(15)
    assert flight.body.phase == "ground" and flight.state == FlightMode.GROUNDED


def test_a_lost_link_carries_it_as_far_as_the_manual_says():
    flight = Flight().hover()
    flight.body.position[:], flight.sticks = (-2.6, 2.2, 1.9), Motion(forward=1)
    flight.run(2)
    start, flight.faults.deaf = flight.body.position[0], True
    flight.run(2)
    speed = flight.body.velocity[1]
    flight.run(23)
    assert flight.body.phase == "ground" and speed == pytest.approx(limits.MAX_SPEED, abs=0.05)
    assert flight.body.position[0] - start == pytest.approx(15 * speed, abs=0.5)


numbers = st.floats(-3, 3) | st.sampled_from([math.nan, math.inf])
events = st.one_of(
    st.tuples(
        st.just("fault"),
        st.sampled_from(["no_state", "no_video", "no_range", "dim", "deaf"]),
        st.booleans(),
    ),
    st.tuples(st.just("fault"), st.just("battery"), st.integers(0, 100)),
    st.tuples(st.just("set"), st.sampled_from(["operator", "hold"]), st.booleans()),
    st.tuples(
        st.just("set"), st.just("status"), st.sampled_from(["tracking", "lost", "ambiguous"])
    ),
    st.tuples(st.just("set"), st.just("sticks"), st.builds(Motion, *[numbers] * 4)),
    st.tuples(st.just("ask"), st.sampled_from(["takeoff", "land", "stop"]), st.just(())),
    st.tuples(
        st.just("ask"), st.just("start"), st.tuples(st.sampled_from(list(PATTERNS)), st.just(True))
    ),
)


@pytest.mark.slow
@given(st.booleans(), st.lists(st.tuples(events, st.sampled_from([0.05, 0.4, 2, 6])), max_size=12))
def test_any_faults_end_in_a_hover_or_a_landing(in_a_pattern, story):
    flight = flying("orbit") if in_a_pattern else Flight()
    granted = int(in_a_pattern)
    for (kind, name, value), seconds in story:
        if kind == "ask":
            try:
                getattr(flight.pilot, name)(flight.now, *value)
                granted += name == "takeoff"
            except InputError:
                pass
        else:
            setattr(flight.faults if kind == "fault" else flight, name, value)
        in_pattern = flight.state == FlightMode.PATTERN
        flight.run(seconds)
        assert in_pattern or flight.state != FlightMode.PATTERN
    flight.faults.deaf, flight.sticks, flight.hold = False, None, False
    flight.run(45, lambda: flight.state == FlightMode.GROUNDED and flight.body.phase == "ground")
    hovering = flight.state == FlightMode.HOVERING and not flight.body.sticks.any()
    assert hovering or flight.body.phase == "ground"
    if flight.faults.no_state or flight.faults.no_video or not flight.operator:
        assert flight.body.phase == "ground"
    assert flight.body.takeoffs <= [order.name for order in flight.sent].count("takeoff") <= granted
    for (right, forward, up, turn), _, _ in flight.sent:
        assert max(math.hypot(right, forward), abs(up)) <= limits.MAX_SPEED + 1e-9
        assert abs(turn) <= limits.MAX_TURN
