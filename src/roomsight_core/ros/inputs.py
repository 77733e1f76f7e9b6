"""A subscription that takes a topic in whichever form it is published."""

from __future__ import annotations

import itertools
import posixpath
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions, QoSPolicyKind
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from roomsight_core.messages.serialization import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE

try:
    from rclpy.event_handler import SubscriptionEventCallbacks, UnsupportedEventTypeError
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks, UnsupportedEventTypeError

TYPES = {IMAGE: Image, COMPRESSED_IMAGE: CompressedImage, CAMERA_INFO: CameraInfo}
# Each input's types, the likelier first, and where image_transport puts its compressed form.
INPUTS = {
    "image": ((IMAGE, COMPRESSED_IMAGE), "/compressed"),
    "depth": ((IMAGE, COMPRESSED_IMAGE), "/compressedDepth"),
    "camera_info": ((CAMERA_INFO,), None),
}
# Fast DDS keeps for good the memory of each place in the queue that a stall has filled. A reliable
# subscription with a short queue drops old frames, and so never holds a camera up either.
SENSOR_QOS = QoSProfile(depth=3, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
OVERRIDABLE = (QoSPolicyKind.HISTORY, QoSPolicyKind.DEPTH)
MATCHING = "matching"


class _Form(NamedTuple):
    topic: str
    kind: str
    reliable: bool
    latched: bool = False
    """A latched calibration may never be sent again, and reaches only a latched subscriber."""


class Input:
    """`receive` gets each message's type, bytes and time of arrival. Nothing is deserialised."""

    def __init__(
        self,
        node: Node,
        name: str,
        receive: Callable[[str, bytes, float], None],
        namespace: str = "",
    ) -> None:
        self._node, self._receive = node, receive
        self._kinds, self._suffix = INPUTS[name]
        self.lost = 0
        """Messages that the middleware knows to have been sent, and never delivered."""
        self.look_at(node.resolve_topic_name(posixpath.join(namespace, name)))
        # Reliable to begin with: a best-effort publisher makes itself known at once, as
        # incompatible, whereas a reliable one's first frames would be lost without a sign.
        self._subscribe(self._offer() or self._preferred(self._topics[0], self._kinds[0], True))

    @property
    def topic(self) -> str:
        return self._form.topic

    @property
    def reliable(self) -> bool:
        return self._form.reliable

    def look_at(self, topic: str) -> None:
        """From the next `follow_publishers` on."""
        self._topics = [topic, topic + self._suffix] if self._suffix else [topic]

    def _preferred(self, topic: str, kind: str, reliable: bool, latched: bool = False) -> _Form:
        """rclpy's own override would fix the reliability at that of the first subscription."""
        name = f"qos_overrides.{topic}.subscription.reliability"
        if not self._node.has_parameter(name):
            self._node.declare_parameter(name, MATCHING, ParameterDescriptor(read_only=True))
        chosen = self._node.get_parameter(name).value
        return _Form(
            topic,
            kind,
            latched or (reliable if chosen == MATCHING else chosen == "reliable"),
            latched,
        )

    def _subscribe(self, form: _Form) -> None:
        self._form = form
        reliability = ReliabilityPolicy.RELIABLE if form.reliable else SENSOR_QOS.reliability
        subscribe = partial(
            self._node.create_subscription,
            TYPES[form.kind],
            form.topic,
            lambda cdr: self._receive(form.kind, cdr, time.monotonic()),
            LATCHED
            if form.latched
            else QoSProfile(depth=SENSOR_QOS.depth, reliability=reliability),
            qos_overriding_options=None if form.latched else QoSOverridingOptions(OVERRIDABLE),
            raw=True,
        )
        events = SubscriptionEventCallbacks(
            incompatible_qos=lambda _: self.follow_publishers(), message_lost=self._note_lost
        )
        try:
            self._subscription = subscribe(event_callbacks=events)
        except UnsupportedEventTypeError:
            self._subscription = subscribe()

    def _note_lost(self, event: Any) -> None:
        self.lost += event.total_count_change

    def take_waiting(self) -> None:
        """Receive what has already come, ahead of the executor. Call it from a callback."""
        subscription = self._subscription
        with subscription.handle:
            while taken := subscription.handle.take_message(subscription.msg_type, True):
                subscription.callback(taken[0])

    def _publishers(self, topic: str, kind: str) -> list[QoSProfile]:
        offered = self._node.get_publishers_info_by_topic(topic)
        return [each.qos_profile for each in offered if each.topic_type == kind]

    def _offer(self, *first: tuple[str, str]) -> _Form | None:
        """The form that suits every publisher of the likeliest topic and type that has one."""
        for topic, kind in [*first, *itertools.product(self._topics, self._kinds)]:
            if topic in self._topics and (profiles := self._publishers(topic, kind)):
                reliable = all(each.reliability == ReliabilityPolicy.RELIABLE for each in profiles)
                latched = all(each.durability == LATCHED.durability for each in profiles)
                return self._preferred(
                    topic, kind, reliable, kind == CAMERA_INFO and reliable and latched
                )
        return None

    def follow_publishers(self) -> int:
        """Move to the form that is on offer, if the present one is not. Returns its publishers."""
        offer = self._offer(self._form[:2])
        if offer and offer != self._form:
            self.close()
            self._subscribe(offer)
        return len(self._publishers(*self._form[:2]))

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)
