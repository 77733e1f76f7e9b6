"""What a detector node publishes for each frame."""

from __future__ import annotations

from typing import Any

from rclpy.node import Node
from rclpy.qos_overriding_options import QoSOverridingOptions
from vision_msgs.msg import Detection2DArray, Detection3DArray
from visualization_msgs.msg import MarkerArray

from roomsight_core.messages.detections import detections_3d_message, detections_message
from roomsight_core.messages.serialization import serialize
from roomsight_core.ros.displays import header_like, marker_array
from roomsight_core.types.detections import Detections


class Outputs:
    def __init__(self, node: Node) -> None:
        overrides = QoSOverridingOptions.with_default_policies()
        self._pub_2d, self._pub_3d, self._pub_markers = (
            node.create_publisher(kind, topic, 10, qos_overriding_options=overrides)
            for kind, topic in (
                (Detection2DArray, "detections"),
                (Detection3DArray, "detections_3d"),
                (MarkerArray, "markers"),
            )
        )

    def publish(self, head: Any, found: Detections) -> None:
        self._pub_2d.publish(serialize(detections_message(head, found)))
        if found.boxes_3d is not None and self._pub_3d.get_subscription_count():
            self._pub_3d.publish(serialize(detections_3d_message(head, found)))
        if self._pub_markers.get_subscription_count():
            self._pub_markers.publish(marker_array(header_like(head), found))
