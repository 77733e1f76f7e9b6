"""`object_map_node`: it remembers where each object is, and gives Nav2 a goal when it is asked."""

from __future__ import annotations

import os
import time
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from object_map_ros.goals import (
    ROBOT_RADIUS,
    STAND_OFF,
    Costmap,
    Goal,
    NoGoal,
    choose_goal,
    choose_object,
)
from object_map_ros.mapper import Mapper, open_map
from object_map_ros.ros.camera import MapCamera
from object_map_ros.ros.outputs import MapOutputs
from object_map_ros.storage import MappedObject
from roomsight_core.io.atomic import claimed
from roomsight_core.messages.geometry import pose_message, to_pose
from roomsight_core.messages.serialization import deserialize, header, message, serialize
from roomsight_core.ros.displays import Diagnostics
from roomsight_core.ros.inputs import LATCHED
from roomsight_core.ros.running import fixed_parameters, run_node, steady_clock
from roomsight_core.ros.tf_listener import TfListener
from roomsight_core.streaming.transforms import MissingTransform
from roomsight_core.types.errors import cause
from roomsight_core.types.poses import yaw_quaternion

PARAMETERS: dict[str, tuple[Any, str]] = {
    "file": ("", "Where the map is kept; by default under ROS_HOME, named after the node."),
    "cameras": ([""], "The namespace of each camera's detector."),
    "map_frame": ("map", "The frame of the objects and the goals."),
    "odom_frame": ("odom", "The frame whose jumps in the map are loop closures."),
    "base_frame": ("base_link", "The robot's frame. Without it in tf, the camera stands in."),
    "stand_off": (STAND_OFF, "Metres from an object's edge to its goal."),
    "robot_radius": (
        ROBOT_RADIUS,
        "Metres that a goal, and the way to it, must be from obstacles.",
    ),
    "pictures": (True, "Subscribe to each camera's image, to give the objects pictures."),
}
TICK_SECONDS, REFRESH_SECONDS, SAVE_SECONDS = 0.25, 1.0, 10.0
MIN_RESOLUTION = 0.001  # metres
OCCUPANCY_GRID = "nav_msgs/msg/OccupancyGrid"


class ObjectMapNode(Node):
    def __init__(self) -> None:
        super().__init__("object_map")
        self._values = values = fixed_parameters(self, PARAMETERS)
        own = Path(
            os.environ.get("ROS_HOME") or "~/.ros",
            f"roomsight{self.get_fully_qualified_name()}.json",
        )
        self._file, self._held = Path(values["file"] or own).expanduser(), ExitStack()
        self._held.enter_context(claimed(self._file))
        self._map = open_map(self._file, values["map_frame"].lstrip("/"))
        self._tf = TfListener(self)
        self._mapper = Mapper(self._map, self._tf, values["odom_frame"])
        self._cameras = [
            MapCamera(self, each, self._mapper, values["pictures"]) for each in values["cameras"]
        ]
        self._outputs, self._diagnostics = MapOutputs(self, self._map.frame), Diagnostics(self)
        self._goals = self.create_publisher(PoseStamped, "goal_pose", 1)
        self._results = self.create_publisher(String, "go_to_result", 10)
        self._costmap: bytes | None = None
        # Nav2 latches its costmap, and another publisher may not.
        for qos in (LATCHED, 1):
            self.create_subscription(
                OccupancyGrid, "global_costmap/costmap", self._keep_costmap, qos, raw=True
            )
        self.create_subscription(String, "go_to", self._go_to, 10)
        self.create_subscription(String, "forget", self._forget, 10)
        self.create_service(Trigger, "forget_all", self._forget_all)
        self._shown, self._saved, self._save_fault = _Due(REFRESH_SECONDS), _Due(SAVE_SECONDS), ""
        self._saved.done(self._mapper)
        self._states = Counter[str]()
        self.create_timer(TICK_SECONDS, self._tick, clock=steady_clock())
        self.get_logger().info(f"{len(self._map.objects)} objects are known from {self._file}")

    def _keep_costmap(self, cdr: bytes) -> None:
        self._costmap = cdr

    def _goal(self, wanted: str) -> tuple[MappedObject, Goal]:
        robot, costmap = self._mapper.path[-1] if self._mapper.path else None, None
        lookup = partial(self._tf.buffer.lookup, self._map.frame, stamp=0)
        with suppress(MissingTransform):
            robot = lookup(self._values["base_frame"])[:3, 3]
        target = choose_object(self._map.find(wanted), wanted, robot)
        if self._costmap:
            grid = deserialize(self._costmap, OCCUPANCY_GRID)
            info, pose = grid.info, lookup(grid.header.frame_id or self._map.frame)
            if not (
                0 < grid.data.size == info.width * info.height and info.resolution >= MIN_RESOLUTION
            ):
                raise NoGoal("the costmap is empty, or its size or resolution is wrong")
            costmap = Costmap(
                grid.data.reshape(info.height, -1), info.resolution, pose @ to_pose(info.origin)
            )
        return target, choose_goal(
            target, costmap, robot, self._values["stand_off"], self._values["robot_radius"]
        )

    def _go_to(self, request: String) -> None:
        try:
            target, goal = self._goal(request.data)
        except (NoGoal, MissingTransform) as error:
            text = f"no goal: {error}"
        else:
            head = header(self.get_clock().now().nanoseconds, self._map.frame)
            pose = pose_message((goal.x, goal.y, 0), yaw_quaternion(goal.yaw))
            self._goals.publish(serialize(message("geometry_msgs/PoseStamped", head, pose)))
            text = (
                f"going to {target.name} ({target.id}): the goal is at {goal.x:.2f}, {goal.y:.2f}"
            )
        self.get_logger().info(text)
        self._results.publish(String(data=text))

    def _forget(self, request: String) -> None:
        self.get_logger().info(
            f"forgot {self._map.forget(request.data)} objects for {request.data!r}"
        )
        self._tick()

    def _forget_all(self, request: Any, response: Any) -> Any:
        response.success, response.message = True, f"forgot {self._map.forget()} objects"
        self._tick()
        return response

    def _save(self) -> None:
        try:
            self._map.save(self._file)
        except OSError as error:
            self._save_fault = f"cannot save to {self._file}: {cause(error)}"
        else:
            self._save_fault = ""
            self._saved.done(self._mapper)

    def _tick(self) -> None:
        self._tf.poll(now := time.monotonic())
        if self._saved.is_due(self._mapper):
            self._save()
        if self._shown.is_due(self._mapper):
            self._outputs.publish(objects := self._map.objects)
            self._states = Counter(each.state for each in objects)
            self._shown.done(self._mapper)
        self._outputs.publish_frames()
        troubles = [
            self._save_fault,
            self._tf.trouble(now),
            *(each.trouble() for each in self._cameras),
        ]
        text = "; ".join(filter(None, troubles))
        values = {
            "objects": self._states["present"],
            "missing": self._states["missing"],
            "frames": self._mapper.frames,
            "without_transform": self._tf.dropped,
            "costmap": bool(self._costmap),
            "file": self._file,
        }
        self._diagnostics.publish(
            DiagnosticStatus.WARN if text else DiagnosticStatus.OK, text or "mapping", values
        )

    def close(self) -> None:
        with self._held:
            self._save()


@dataclass
class _Due:
    """At once when an object comes or goes, and now and then while frames refine them."""

    seconds: float
    changes: int = -1
    frames: int = 0
    when: float = 0

    def is_due(self, mapper: Mapper) -> bool:
        is_old = mapper.frames != self.frames and time.monotonic() - self.when > self.seconds
        return is_old or mapper.map.changes != self.changes

    def done(self, mapper: Mapper) -> None:
        self.changes, self.frames, self.when = mapper.map.changes, mapper.frames, time.monotonic()


def main() -> None:
    run_node(ObjectMapNode, ObjectMapNode.close)


if __name__ == "__main__":
    main()
