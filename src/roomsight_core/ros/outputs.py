"""What a detector node publishes for each frame."""

from __future__ import annotations

from typing import Any

from rclpy.node import Node
from rclpy.qos_overriding_options import QoSOverridingOptions
from vision_msgs.msg import Detection2DArray, Detection3DArray
from visualization_msgs.msg import MarkerArray

from roomsight_core.inference.lifting import with_3d
from roomsight_core.messages.detections import detections_3d_message, detections_message
from roomsight_core.messages.serialization import serialize
from roomsight_core.ros.displays import header_like, marker_array
from roomsight_core.streaming.rgbd_sync import Geometry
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

    def publish_2d(self, head: Any, found: Detections) -> None:
        self._pub_2d.publish(serialize(detections_message(head, found)))

    def publish_3d(self, head: Any, found: Detections, geometry: Geometry) -> None:
        """With no depth, it only clears the markers."""
        boxes, markers = (pub.get_subscription_count() for pub in (self._pub_3d, self._pub_markers))
        if boxes or markers:
            found = with_3d(found, *geometry)
        if boxes and found.boxes_3d is not None:
            self._pub_3d.publish(serialize(detections_3d_message(head, found)))
        if markers:
            self._pub_markers.publish(marker_array(header_like(head), found))
