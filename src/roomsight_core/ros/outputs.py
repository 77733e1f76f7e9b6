"""What a detector node publishes for each frame."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos_overriding_options import QoSOverridingOptions
from sensor_msgs.msg import Image, PointCloud2
from vision_msgs.msg import Detection2DArray, Detection3DArray
from visualization_msgs.msg import MarkerArray

from roomsight_core.inference.lifting import boxes_3d, with_3d
from roomsight_core.inference.segments import label_image, object_points
from roomsight_core.messages.detections import detections_3d_message, detections_message
from roomsight_core.messages.geometry import cloud_message
from roomsight_core.messages.images import image_message
from roomsight_core.messages.serialization import serialize, stamp_in
from roomsight_core.ros.displays import header_like, marker_array
from roomsight_core.ros.tf_listener import TfListener
from roomsight_core.streaming.rgbd_sync import Geometry
from roomsight_core.types.detections import Detections
from roomsight_core.types.poses import moved


class Outputs:
    """Masks, 3D boxes, markers and points are made only while they have a subscriber."""

    def __init__(self, node: Node) -> None:
        self._node, overrides = node, QoSOverridingOptions.with_default_policies()
        self._pub_2d, self._pub_3d, self._pub_markers, self._pub_masks, self._pub_points = (
            node.create_publisher(kind, topic, depth, qos_overriding_options=overrides)
            for kind, topic, depth in (
                (Detection2DArray, "detections", 10),
                (Detection3DArray, "detections_3d", 10),
                (MarkerArray, "markers", 10),
                (Image, "masks", 3),
                (PointCloud2, "points", 3),
            )
        )
        self._target = ""
        self._tf: TfListener | None = None

    def set_target_frame(self, frame: str) -> None:
        """With none, 3D stays in the camera's frame, and /tf is not listened to."""
        if self._tf:
            self._tf.close()
        self._target, self._tf = frame, TfListener(self._node) if frame else None

    def trouble(self) -> str | None:
        if not self._tf:
            return None
        self._tf.poll(now := time.monotonic())
        return (fault := self._tf.trouble(now)) and f"no 3D: {fault}"

    def publish_2d(self, head: Any, found: Detections, size: tuple[int, int]) -> None:
        self._pub_2d.publish(serialize(detections_message(head, found)))
        if self._pub_masks.get_subscription_count():
            self._pub_masks.publish(
                serialize(image_message(head, label_image(found, size), "mono8"))
            )

    def publish_3d(self, head: Any, found: Detections, geometry: Geometry) -> None:
        """With no depth, it only clears the markers."""
        wanted = [
            pub
            for pub in (self._pub_3d, self._pub_markers, self._pub_points)
            if pub.get_subscription_count()
        ]
        if not wanted:
            return
        found, tf, target = with_3d(found, *geometry), self._tf, self._target
        if self._pub_markers in wanted:
            self._pub_markers.publish(marker_array(header_like(head), found))
        depth, camera = geometry
        if depth is None or camera is None:
            return

        def publish() -> None:
            pose = tf.buffer.lookup(target, head.frame_id, stamp_in(head)) if tf else np.eye(4)
            placed = replace(head, frame_id=target or head.frame_id)
            if self._pub_3d in wanted:
                boxes = [each.moved(pose) for each in boxes_3d(found)]
                self._pub_3d.publish(serialize(detections_3d_message(placed, boxes)))
            if self._pub_points in wanted:
                assert found.track_ids is not None
                points, rows = object_points(found, depth, camera)
                cloud = cloud_message(placed, moved(pose, points), found.track_ids[rows])
                self._pub_points.publish(serialize(cloud))

        tf.submit(publish, time.monotonic()) if tf else publish()
