"""`bag_node`: a bag's camera on `image`, `depth` and `camera_info`, with its tf and its time."""

from __future__ import annotations

import threading
import time
from pathlib import Path

from builtin_interfaces.msg import Time
from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from roomsight_core.io.bags.reading import Bag
from roomsight_core.messages.serialization import COMPRESSED_IMAGE, SECOND
from roomsight_core.ros.inputs import SENSOR_QOS, TYPES
from roomsight_core.ros.running import fixed_parameters, run_node
from roomsight_core.ros.tf_listener import tf_publishers
from roomsight_core.types.errors import InputError

PARAMETERS = {
    "bag": ("", "An mcap, sqlite3 or ROS 1 bag."),
    "topic": ("", "The image topic, in a bag with several cameras."),
    "loop": (False, "Play it again and again; time then goes back."),
    "listeners": (1, "How many subscribers `image` must have before it plays."),
}
SETTLING_SECONDS = 1.0  # for the listeners to find the other topics too
LOOP_SECONDS = 0.03


class BagNode(Node):
    def __init__(self) -> None:
        super().__init__("bag")
        self._values = values = fixed_parameters(self, PARAMETERS)
        if not values["bag"]:
            raise InputError("no bag given: add --ros-args -p bag:=PATH")
        bag = self._bag = Bag(Path(values["bag"]).expanduser(), values["topic"] or None)
        suffixes = {"image": "/compressed", "depth": "/compressedDepth"}
        self._topics = {
            topic: self.create_publisher(
                TYPES[bag.types[topic]],
                role + suffixes[role] if bag.types[topic] == COMPRESSED_IMAGE else role,
                SENSOR_QOS,
            )
            for role, topic in bag.inputs.items()
        }
        self._topics |= tf_publishers(self, bag.tf_topics)
        self._times = self.create_publisher(Clock, "/clock", 1)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._play)
        self._thread.start()

    def _play(self) -> None:
        try:
            while (
                self._topics[self._bag.topic].get_subscription_count() < self._values["listeners"]
            ):
                if self._closing.wait(LOOP_SECONDS):
                    return
            self._closing.wait(SETTLING_SECONDS)
            while self._pass() and self._values["loop"]:
                self._closing.wait(LOOP_SECONDS)
            self.get_logger().info("the bag has ended")
        except (InputError, RuntimeError) as error:
            if self.context.ok():
                self.get_logger().error(str(error))

    def _pass(self) -> bool:
        """Returns whether it reached the end."""
        offset = None
        for record in self._bag.records(*self._topics):
            offset = time.monotonic() - record.time / SECOND if offset is None else offset
            if self._closing.wait(offset + record.time / SECOND - time.monotonic()):
                return False
            self._times.publish(
                Clock(clock=Time(sec=record.time // SECOND, nanosec=record.time % SECOND))
            )
            self._topics[record.topic].publish(bytes(record.cdr))
        return True

    def close(self) -> None:
        self._closing.set()
        self._thread.join()


def main() -> None:
    run_node(BagNode, BagNode.close)


if __name__ == "__main__":
    main()
