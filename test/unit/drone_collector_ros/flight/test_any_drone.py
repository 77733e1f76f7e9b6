"""The pilot with drones that differ in all that has not been measured."""

import math
import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_collector_ros.flight import limits
from drone_collector_ros.flight.pilot import FlightMode
from drone_collector_ros.flight.state import Motion
from drone_collector_ros.simulator.traits import Traits
from flights import ROOM, Flight


def drone(seed=0, **changes):
    return replace(Traits.drawn(seed), **changes)


def fastest(flight, seconds, until=bool):
    speeds = []

    def note():
        right, forward, up = flight.body.velocity
        speeds.append(max(math.hypot(right, forward), abs(up)))
        return until()

    flight.run(seconds, note)
    return max(speeds)


def fly_everything(traits, seed):
    flight = Flight(seed, traits)
    for patterns in (["orbit", "arc"], ["approach", "sweep", "retreat"]):
        flight.hover("tea tin")
        for pattern in patterns:
            start = flight.body.position.copy()
            flight.pilot.start(flight.now, pattern, clearance=True)
            places = []
            speed = fastest(
                flight,
                90,
                lambda places=places: (
                    places.append(flight.body.position.copy()) or flight.state != FlightMode.PATTERN
                ),
            )
            assert flight.pilot.reason == "the pattern is done", pattern
            assert (
                speed < 1.5 * limits.MAX_SPEED
                and np.linalg.norm(places - start, axis=1).max() > 0.1
            )
            flight.run(2)
        flight.target = None
        flight.pilot.land(flight.now)
        flight.run(10)
        assert (flight.state, flight.body.phase) == (FlightMode.GROUNDED, "ground")
    assert (flight.body.takeoffs, flight.body.collisions) == (2, 0)


@pytest.mark.slow
@pytest.mark.parametrize("ground", [10, 6553])
@pytest.mark.parametrize("speed", [0.5, 1.5, 4])
def test_it_takes_off_flies_every_pattern_lands_and_takes_off_again(speed, ground):
    fly_everything(drone(ground, full_stick=(speed, speed, 100), ground_reading=ground), ground)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("DRONES", 4))))
def test_so_does_a_drone_of_any_seed(seed):
    fly_everything(Traits.drawn(seed), seed)


@pytest.mark.slow
@given(
    st.integers(0, 10**6),
    st.lists(
        st.tuples(*[st.sampled_from([-1, -0.2, 0, 0.4, 1])] * 4, st.sampled_from([0.3, 1, 4])),
        max_size=6,
    ),
)
def test_no_sticks_take_it_past_the_cap(seed, story):
    flight = Flight(seed).hover()
    flight.body.position[:] = 0, 0, 1.3
    for *shares, seconds in story:
        flight.sticks = Motion(*np.multiply(shares, [0.3, 0.3, 0.3, 45]))
        assert fastest(flight, seconds) < 1.5 * limits.MAX_SPEED


@pytest.mark.parametrize("reading", [10, 6553])
def test_it_stays_up_25_cm_over_a_table(reading):
    flight, table = Flight(0, drone(near_reading=reading)).hover(), ROOM.find("tea tin")
    flight.body.position = table.foot + np.array([0, 0, table.thing.size[2] + 0.25])
    flight.sticks = Motion(up=-0.3)
    flight.run(3)
    flight.sticks = None
    flight.run(2)
    assert (flight.state, flight.body.phase) == (FlightMode.HOVERING, "flying")


def test_it_takes_off_again_from_a_table_where_its_range_finder_sees_nothing():
    flight, table = Flight(0, drone(ground_reading=6553)).hover(), ROOM.find("tea tin")
    flight.body.position = table.foot + np.array([0, 0, table.thing.size[2] + 0.4])
    flight.pilot.land(flight.now)
    flight.run(8)
    assert flight.body.state()["h"] > 50
    flight.hover()
