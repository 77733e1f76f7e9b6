"""The map as messages: boxes, markers, and a tf frame for each object."""

from __future__ import annotations

import re

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import Marker, MarkerArray

from object_map_ros.storage import MappedObject
from roomsight_core.messages.detections import detections_3d_message
from roomsight_core.messages.geometry import TF_TOPIC, tf_message
from roomsight_core.messages.serialization import header, serialize
from roomsight_core.ros.displays import box_markers
from roomsight_core.ros.inputs import LATCHED
from roomsight_core.ros.tf_listener import tf_publishers
from roomsight_core.types.box_3d import Box3D
from roomsight_core.types.poses import Transform, pose_of, yaw_quaternion

MISSING_OPACITY = 0.3
UP = (0, 0, 1)


def frame_of(each: MappedObject) -> str:
    """Such as `white_mug_3`."""
    return "_".join([*(re.findall("[a-z0-9]+", each.name.lower()) or ["object"]), str(each.id)])


def _box(each: MappedObject) -> Box3D:
    return Box3D(
        each.name,
        each.confidence,
        pose_of(each.position),
        np.array(each.size),
        np.array(each.covariance),
        str(each.id),
    )


class MapOutputs:
    def __init__(self, node: Node, frame: str) -> None:
        self._node, self._frame = node, frame
        self._boxes = node.create_publisher(Detection3DArray, "objects", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "object_markers", LATCHED)
        self._tf = tf_publishers(node, [TF_TOPIC])[TF_TOPIC]
        self._present: list[MappedObject] = []
        self._stamp = -1

    def publish(self, objects: list[MappedObject]) -> None:
        """A missing object has only a faint marker."""
        self._present = [each for each in objects if each.state == "present"]
        head = header(self._node.get_clock().now().nanoseconds, self._frame)
        self._boxes.publish(serialize(detections_3d_message(head, map(_box, self._present))))
        timeless = Header(frame_id=self._frame)
        markers = [Marker(header=timeless, action=Marker.DELETEALL)]
        for each in objects:
            missing = each.state == "missing"
            caption = f"{each.id} {each.name}" + " (missing)" * missing
            markers += box_markers(
                timeless, _box(each), caption, UP, MISSING_OPACITY if missing else 1.0
            )
        self._markers.publish(MarkerArray(markers=markers))

    def publish_frames(self) -> None:
        """On /tf and not /tf_static, where the frame of a forgotten object would stay for good."""
        stamp = self._node.get_clock().now().nanoseconds
        if self._present and stamp != self._stamp:
            frames = [
                Transform(
                    self._frame, frame_of(each), stamp, np.array(each.position), yaw_quaternion(0)
                )
                for each in self._present
            ]
            self._tf.publish(serialize(tf_message(frames)))
        self._stamp = stamp
