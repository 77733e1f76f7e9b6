"""A subscription that takes a topic in whichever form it is published."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions, QoSPolicyKind
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from roomsight_core.messages.serialization import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE

TYPES = {IMAGE: Image, COMPRESSED_IMAGE: CompressedImage, CAMERA_INFO: CameraInfo}
# Each input's types, the likelier first, and where image_transport puts its compressed form.
INPUTS = {
    "image": ((IMAGE, COMPRESSED_IMAGE), "/compressed"),
    "depth": ((IMAGE, COMPRESSED_IMAGE), "/compressedDepth"),
    "camera_info": ((CAMERA_INFO,), None),
}
# Best effort matches both kinds of publisher, and never holds a camera up. Fast DDS keeps for good
# the memory of each place in the queue that a stall has filled.
SENSOR_QOS = QoSProfile(depth=3, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
OVERRIDABLE = (QoSPolicyKind.HISTORY, QoSPolicyKind.DEPTH, QoSPolicyKind.RELIABILITY)


class Input:
    """`receive` gets each message's type, bytes and time of arrival. Nothing is deserialised."""

    def __init__(self, node: Node, name: str, receive: Callable[[str, bytes, float], None]) -> None:
        self._node, self._receive = node, receive
        self._kinds, self._suffix = INPUTS[name]
        self.look_at(node.resolve_topic_name(name))
        self._subscribe(self._topics[0], self._kinds[0], latched=False)

    def look_at(self, topic: str) -> None:
        """From the next `follow_publishers` on."""
        self._topics = [topic, topic + self._suffix] if self._suffix else [topic]

    def _subscribe(self, topic: str, kind: str, latched: bool) -> None:
        self.topic, self._form = topic, (topic, kind, latched)
        self._subscription = self._node.create_subscription(
            TYPES[kind],
            topic,
            lambda cdr: self._receive(kind, cdr, time.monotonic()),
            LATCHED if latched else SENSOR_QOS,
            qos_overriding_options=None if latched else QoSOverridingOptions(OVERRIDABLE),
            raw=True,
        )

    def take_waiting(self) -> None:
        """Receive what has already come, ahead of the executor. Call it from a callback."""
        subscription = self._subscription
        with subscription.handle:
            while taken := subscription.handle.take_message(subscription.msg_type, True):
                subscription.callback(taken[0])

    def follow_publishers(self) -> int:
        """Move to the form that is on offer, if the present one is not. Returns its publishers."""
        offers = [
            (topic, info.topic_type, _sent_once(info))
            for topic in self._topics
            for info in self._node.get_publishers_info_by_topic(topic)
            if info.topic_type in self._kinds
        ]
        if offers and self._form not in offers:
            self.close()
            self._subscribe(*offers[0])
        return offers.count(self._form)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)


def _sent_once(publisher: Any) -> bool:
    """A latched calibration may never be sent again, and reaches only a latched subscriber."""
    qos = publisher.qos_profile
    return bool(
        publisher.topic_type == CAMERA_INFO
        and qos.durability == LATCHED.durability
        and qos.reliability == LATCHED.reliability
    )
