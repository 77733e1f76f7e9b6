"""A ground robot's laps of the room, with the tf that it would publish."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from roomsight_core.scene.render import render
from roomsight_core.scene.room import ROOM_SIZE, Room
from roomsight_core.scene.sensor import sensed
from roomsight_core.scene.viewpoint import Viewpoint
from roomsight_core.types.frame import Frame
from roomsight_core.types.poses import Transform, pose_of, quaternion_of, yaw_quaternion

BASE_FRAME, OPTICAL_FRAME = "base_link", "camera_color_optical_frame"
RADIUS, CAMERA_HEIGHT, VIEW = 2.2, 1.0, np.radians(75)  # metres; metres; across the picture
POSE_NOISE = (0.015, np.radians(0.4))  # standard deviations: metres, and of yaw
COSTMAP_CELL = 0.05  # metres


def tour(
    rng: np.random.Generator, rooms: Sequence[Room], frames: int, drift: float = 0
) -> Iterator[Frame]:
    """One lap of `frames` in each of `rooms`, looking inwards, with a depth camera's faults.

    In the first lap, odometry goes wrong by `drift` metres. A loop closure then mends that.
    """
    start, heading = rng.uniform(0, 2 * np.pi, 2)
    error = drift * np.array([np.cos(heading), np.sin(heading), 0])
    view = Viewpoint.looking(
        np.array([0, 0, CAMERA_HEIGHT]), np.array([RADIUS, 0, 0.35]), field_of_view=VIEW
    )
    mount = pose_of(view.position)
    mount[:3, :3] = view.rotation.T
    for index in range(len(rooms) * frames):
        lap, angle = index / frames, start + 2 * np.pi * index / frames
        place = RADIUS * np.array([np.cos(angle), np.sin(angle), 0])
        yaw = angle + np.pi + 0.25 * np.sin(3 * angle)
        camera = pose_of(place, yaw_quaternion(yaw)) @ mount
        frame = render(rooms[int(lap)], Viewpoint(camera[:3, 3], camera[:3, :3].T, view.intrinsics))
        believed = place + min(lap, 1) * error + np.append(rng.normal(0, POSE_NOISE[0], 2), 0)
        transforms = [
            Transform(BASE_FRAME, OPTICAL_FRAME, None, mount[:3, 3], quaternion_of(mount)),
            Transform("map", "odom", 0, -error * (lap >= 1), yaw_quaternion(0)),
            Transform(
                "odom", BASE_FRAME, 0, believed, yaw_quaternion(yaw + rng.normal(0, POSE_NOISE[1]))
            ),
        ]
        assert frame.depth is not None
        yield replace(
            frame,
            depth=sensed(rng, frame.depth),
            frame_id=OPTICAL_FRAME,
            transforms=transforms[bool(index) :],
        )


def floor_plan(room: Room) -> tuple[np.ndarray, np.ndarray]:
    """Cells that are 100 under anything and else 0; and the pose of their corner."""
    corner = np.append(-ROOM_SIZE[:2] / 2, 0)
    cells = np.zeros(np.round(ROOM_SIZE[1::-1] / COSTMAP_CELL).astype(int), np.uint8)
    for placed in room.contents:
        origin, right, down = placed.frames()[-1]
        outline = (origin + np.array([0 * right, right, right + down, down]) - corner)[:, :2]
        cv2.fillConvexPoly(cells, (outline / COSTMAP_CELL).astype(np.int32), (100,))
    return cells.view(np.int8), pose_of(corner)
