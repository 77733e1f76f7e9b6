"""`overlay_node`: detections drawn on their own frames. It needs only stock ROS packages."""

from __future__ import annotations

from typing import Any

import cv2
from cv_bridge import CvBridge, CvBridgeError
from message_filters import SimpleFilter, Subscriber, TimeSynchronizer
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from roomsight_core.io.drawing import annotate
from roomsight_core.messages.detections import to_detections
from roomsight_core.messages.raw_images import raw_to_rgb
from roomsight_core.messages.serialization import IMAGE, stamp_of
from roomsight_core.ros.inputs import SENSOR_QOS, TYPES, Input
from roomsight_core.ros.running import run_node, steady_clock

WAITING_FRAMES = 30  # a second of video, for a slow detector
FOLLOW_SECONDS, WARNING_SECONDS = 0.5, 5.0


class OverlayNode(Node):
    def __init__(self) -> None:
        super().__init__("overlay")
        self._bridge, self._images, self._stamp = CvBridge(), SimpleFilter(), 0
        self._overlay = self.create_publisher(Image, "overlay", 1)
        detections = Subscriber(self, Detection2DArray, "detections", qos_profile=SENSOR_QOS)
        self._pairs = TimeSynchronizer([self._images, detections], WAITING_FRAMES)
        self._pairs.registerCallback(self._draw)
        self._input = Input(self, "image", self._receive)
        self.create_timer(FOLLOW_SECONDS, self._input.follow_publishers, clock=steady_clock())

    def _receive(self, kind: str, cdr: bytes, arrival: float) -> None:
        if not self._overlay.get_subscription_count():
            return
        image = deserialize_message(cdr, TYPES[kind])
        # A full queue drops its lowest stamp, which after a bag loops would be every new frame.
        if stamp_of(image) < self._stamp:
            for queue in self._pairs.queues:
                queue.clear()
        self._stamp = stamp_of(image)
        self._images.signalMessage(image)

    def _draw(self, image: Any, detections: Detection2DArray) -> None:
        try:
            # cv_bridge refuses some encodings that the detectors read, and ignores row padding.
            raw = isinstance(image, TYPES[IMAGE])
            rgb = raw_to_rgb(image) if raw else self._bridge.compressed_imgmsg_to_cv2(image, "rgb8")
        except (CvBridgeError, cv2.error, TypeError, ValueError, RuntimeError) as error:
            self.get_logger().warning(
                f"skipping a frame: {error}", throttle_duration_sec=WARNING_SECONDS
            )
            return
        picture = annotate(rgb, to_detections(detections))
        overlay = self._bridge.cv2_to_imgmsg(picture, "rgb8")
        overlay.header = image.header
        self._overlay.publish(overlay)


def main() -> None:
    run_node(OverlayNode)


if __name__ == "__main__":
    main()
