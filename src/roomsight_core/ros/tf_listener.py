"""`/tf` and `/tf_static` into a buffer."""

from __future__ import annotations

import time
from collections.abc import Iterable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile
from tf2_msgs.msg import TFMessage

from roomsight_core.messages.geometry import STATIC_TF_TOPIC, TF_MESSAGE, TF_TOPIC, to_transforms
from roomsight_core.messages.serialization import deserialize
from roomsight_core.ros.inputs import LATCHED
from roomsight_core.streaming.transforms import TransformQueue

TF_QOS = {
    TF_TOPIC: QoSProfile(depth=100),
    STATIC_TF_TOPIC: QoSProfile(depth=100, durability=LATCHED.durability),
}


class TfListener(TransformQueue):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._node = node
        self._subscriptions = [
            node.create_subscription(TFMessage, topic, partial(self._receive, topic), qos, raw=True)
            for topic, qos in TF_QOS.items()
        ]

    def _receive(self, topic: str, cdr: bytes) -> None:
        self.buffer.add(to_transforms(deserialize(cdr, TF_MESSAGE), topic == STATIC_TF_TOPIC))
        self.poll(time.monotonic())

    def close(self) -> None:
        for each in self._subscriptions:
            self._node.destroy_subscription(each)


def tf_publishers(node: Node, topics: Iterable[str]) -> dict[str, Any]:
    return {topic: node.create_publisher(TFMessage, topic, TF_QOS[topic]) for topic in topics}
