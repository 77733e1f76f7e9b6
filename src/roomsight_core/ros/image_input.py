"""A subscription that takes an image topic raw or compressed, whichever is published."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions
from sensor_msgs.msg import CompressedImage, Image

from roomsight_core.bags.messages import COMPRESSED_IMAGE, IMAGE

TYPES = {IMAGE: Image, COMPRESSED_IMAGE: CompressedImage}
# Best effort matches both kinds of publisher, and never holds a camera up.
SENSOR_QOS = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)


class ImageInput:
    """`receive` gets each message's type and bytes: one that is dropped is never deserialised."""

    def __init__(self, node: Node, name: str, receive: Callable[[str, bytes], None]) -> None:
        self._node, self._receive = node, receive
        self._base = self.topic = node.resolve_topic_name(name)
        self._kind = IMAGE
        self._subscription = self._subscribe()

    def _subscribe(self) -> Any:
        kind = self._kind
        return self._node.create_subscription(
            TYPES[kind],
            self.topic,
            lambda cdr: self._receive(kind, cdr),
            SENSOR_QOS,
            qos_overriding_options=QoSOverridingOptions.with_default_policies(),
            raw=True,
        )

    def follow_publishers(self) -> int:
        """Move to the form that is on offer, if the present one is not. Returns its publishers."""
        offers = [
            (topic, info.topic_type)
            for topic in (self._base, f"{self._base}/compressed")
            for info in self._node.get_publishers_info_by_topic(topic)
            if info.topic_type in TYPES
        ]
        if offers and (self.topic, self._kind) not in offers:
            self.close()
            self.topic, self._kind = offers[0]
            self._subscription = self._subscribe()
        return offers.count((self.topic, self._kind))

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)
