import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from object_map_ros.goals import ROBOT_RADIUS, Costmap, NoGoal, choose_goal, choose_object
from object_map_ros.storage import MappedObject
from roomsight_core.types.poses import moved, pose_of, yaw_quaternion

CELL = 0.05
TABLE, WALL = np.s_[40:80, 30:70], np.s_[:, 100:103]  # 2 m a side; at x = 5


def thing(position, seen_from=(0.6, 0.6, 1), state="present", id=1):
    return MappedObject(
        id=id,
        name="mug",
        position=position,
        size=(0.1, 0.1, 0.1),
        state=state,
        last_seen=0,
        confidence=1,
        covariance=np.eye(3).tolist(),
        seen_from=seen_from,
    )


def room():
    """With a table, and a wall behind which is another room."""
    cells = np.zeros((120, 160), np.int8)
    cells[TABLE] = cells[WALL] = 100
    return cells


def faces(goal, position):
    bearing = math.atan2(position[1] - goal.y, position[0] - goal.x)
    return math.cos(bearing - goal.yaw) > 0.9999


@given(
    st.sampled_from([(2.5, 3.0), (4.97, 3.0)])
    | st.tuples(st.floats(0.1, 4.9), st.floats(0.1, 5.9)),
    st.floats(-np.pi, np.pi),
)
def test_a_goal_is_free_reachable_and_faces_its_object(place, turn):
    """The first two places are the middle of the table, and against the wall."""
    cells, pose = room(), pose_of((1, -2, 0), yaw_quaternion(turn))
    position, robot = moved(pose, np.array([[*place, 0.8], [0.6, 0.6, 0]]))
    goal = choose_goal(thing(tuple(position), tuple(robot)), Costmap(cells, CELL, pose), robot)
    x, y, _ = moved(np.linalg.inv(pose), np.array([[goal.x, goal.y, 0]]))[0]
    obstacles = (np.argwhere(cells)[:, ::-1] + 0.5) * CELL
    assert np.hypot(*(obstacles - (x, y)).T).min() >= ROBOT_RADIUS
    assert 0 < x < 5 and 0 < y < 6 and faces(goal, position)
    assert 0.35 <= math.dist(goal[:2], position[:2]) < 2


def test_with_no_costmap_the_goal_is_where_it_was_seen_from():
    goal = choose_goal(thing((2, 3, 1)))
    assert goal[:2] == (0.6, 0.6) and faces(goal, (2, 3))


def test_an_object_behind_a_wall_gets_no_goal():
    with pytest.raises(NoGoal, match="no free, reachable place"):
        choose_goal(thing((6, 3, 1)), Costmap(room(), CELL, np.eye(4)), np.array([0.6, 0.6, 0]))


def test_the_nearest_present_object_is_chosen_or_the_reason_given():
    gone, far, near = thing((0, 0, 0), state="missing"), thing((5, 0, 0), id=2), thing((2, 0, 0))
    assert choose_object([gone, far, near], "mug", np.zeros(3)) is near
    for candidates, reason in (([], "no object has the name"), ([gone], "is missing")):
        with pytest.raises(NoGoal, match=reason):
            choose_object(candidates, "mug", None)
