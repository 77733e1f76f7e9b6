"""`collector_node`: a station's topics and services."""

from __future__ import annotations

import math
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import rclpy
from geometry_msgs.msg import Twist
from pydantic import ValidationError
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import BatteryState, CameraInfo, Image
from std_msgs.msg import String
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D, Detection2DArray

from drone_collector_ros.console.server import Console, announce
from drone_collector_ros.flight.state import Motion
from drone_collector_ros.session.capture import CaptureSession
from drone_collector_ros.session.station import Station
from drone_collector_ros.settings import Settings
from drone_collector_ros.store.filter_rates import parse_rates
from drone_collector_ros.tello.protocol import Address
from roomsight_core.messages.camera_info import camera_info_message
from roomsight_core.messages.detections import detections_message, to_detections
from roomsight_core.messages.images import image_message
from roomsight_core.messages.serialization import SECOND, header, serialize, stamp_of
from roomsight_core.ros.camera import CameraInputs
from roomsight_core.ros.inputs import SENSOR_QOS
from roomsight_core.ros.isolation import keep_local
from roomsight_core.ros.running import steady_clock
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame

FRAME_ID = "tello_camera_optical_frame"
REPORT_SECONDS = 0.2
NETWORK_FLAG = "--network"


class CollectorNode(Node):
    """What it opens goes on `opened`, which lands the drone when it closes."""

    def __init__(self, overrides: dict[str, Any], opened: ExitStack) -> None:
        given = [Parameter(name, value=value) for name, value in overrides.items()]
        super().__init__("collector", parameter_overrides=given)
        settings = self._settings()
        capture = CaptureSession(
            Path(settings.dataset).expanduser(), settings.interval, parse_rates(settings.filters)
        )
        self._tracked = self.create_publisher(Detection2DArray, "tracked", 10)
        self._state = self.create_publisher(String, "state", 10)
        self.station: Station
        if settings.source == "topic":
            self.station = opened.enter_context(closing(Station(capture)))
            self._camera = opened.enter_context(closing(CameraInputs(self, self._see)))
            self.create_timer(REPORT_SECONDS, self._follow_camera, clock=steady_clock())
        else:
            self._fly(settings, capture, opened)
        self.create_subscription(Detection2D, "target", self._draw, 10)
        self._serve("start", lambda: self.station.start(self.get_parameter("pattern").value))
        self._serve("stop", self.station.stop)
        self.create_timer(REPORT_SECONDS, self._report, clock=steady_clock())
        self._said = ""
        self._drawing: threading.Thread | None = None
        console = Console(self.station, settings.console_host, settings.console_port)
        announce(opened.enter_context(closing(console)), settings.browser)

    def _settings(self) -> Settings:
        values = {}
        for name, field in Settings.model_fields.items():
            fixed, text = name != "pattern", field.description
            descriptor = ParameterDescriptor(
                description=text, read_only=fixed, dynamic_typing=fixed
            )
            values[name] = self.declare_parameter(name, field.default, descriptor).value
        try:
            settings = Settings(**values)
        except ValidationError as error:
            raise InputError(cause(error)) from error
        if not settings.dataset:
            raise InputError("no dataset given: add --ros-args -p dataset:=FOLDER")
        return settings

    def _fly(self, settings: Settings, capture: CaptureSession, opened: ExitStack) -> None:
        from drone_collector_ros.session.drone import DroneSession

        ports = settings.control_port, settings.state_port, settings.video_port
        address = Address(settings.host, *ports)
        if settings.source == "sim":
            from drone_collector_ros.simulator.faults import parse_faults
            from drone_collector_ros.simulator.server import Simulator

            address = opened.enter_context(
                closing(Simulator(parse_faults(settings.faults)))
            ).address
        self._images = self.create_publisher(Image, "image", SENSOR_QOS)
        self._infos = self.create_publisher(CameraInfo, "camera_info", SENSOR_QOS)
        self._battery = self.create_publisher(BatteryState, "battery", 10)
        self.station = opened.enter_context(closing(DroneSession(capture, address)))
        self.station.watch = self._publish
        # A queue of one: an old command is worse than none.
        self.create_subscription(
            Twist, "cmd_vel", self._steer, QoSProfile(depth=1, reliability=SENSOR_QOS.reliability)
        )
        for name in ("takeoff", "land", "emergency"):
            self._serve(name, partial(self.station.command, name))

    def _serve(self, name: str, act: Callable[[], None]) -> None:
        def answer(request: Any, response: Any) -> Any:
            try:
                act()
                response.success = True
            except InputError as error:
                response.message = str(error)
            return response

        self.create_service(Trigger, name, answer)

    def _steer(self, twist: Twist) -> None:
        linear = twist.linear
        self.station.operate(Motion(-linear.y, linear.x, linear.z, -math.degrees(twist.angular.z)))

    def _draw(self, target: Detection2D) -> None:
        """On a thread: catching up with the video must not keep `land` waiting."""

        def draw() -> None:
            try:
                drawn = to_detections(Detection2DArray(detections=[target]))
                if not drawn:
                    raise InputError("its name goes in results[0].hypothesis.class_id")
                held = self.station.capture.held_at(stamp_of(target) / SECOND or None)
                self.station.draw(held, drawn.boxes[0].astype(float), drawn.names[0])
            except InputError as error:
                self.get_logger().warning(f"target refused: {error}")

        if not (self._drawing and self._drawing.is_alive()):
            self._drawing = threading.Thread(target=draw, daemon=True)
            self._drawing.start()

    def _see(self, frame: Frame, image: Any) -> None:
        self.station.capture.see(frame)
        self._publish_tracked(image.header)

    def _follow_camera(self) -> None:
        self._camera.find_companions()
        self.station.trouble = self._camera.report()[0] or ""

    def _publish(self, frame: Frame) -> None:
        head = header(round(frame.seconds * SECOND), FRAME_ID)
        self._infos.publish(serialize(camera_info_message(head, frame.camera, frame.size)))
        if self._images.get_subscription_count():
            self._images.publish(serialize(image_message(head, frame.rgb)))
        self._publish_tracked(head)

    def _publish_tracked(self, head: Any) -> None:
        if self._tracked.get_subscription_count():
            targets = dict(enumerate(self.station.status()["targets"], 1))
            seen = {
                number: each for number, each in targets.items() if each["status"] == "tracking"
            }
            found = Detections.of([(each["box"], 1, each["name"]) for each in seen.values()])
            self._tracked.publish(
                serialize(detections_message(head, replace(found, track_ids=np.array(list(seen)))))
            )

    def _report(self) -> None:
        status = self.station.status()
        state = status.get("state") or ("saving" if status["saving"] else "watching")
        self._state.publish(String(data=state))
        if "battery" in status:
            known = status["battery"] is not None
            unmeasured = dict.fromkeys(
                ["voltage", "temperature", "current", "charge", "capacity", "design_capacity"],
                math.nan,
            )
            battery = BatteryState(
                percentage=status["battery"] / 100 if known else math.nan,
                present=known,
                **unmeasured,
            )
            battery.header.stamp = self.get_clock().now().to_msg()
            self._battery.publish(battery)
        notes = [status.get("reason"), *status.get("blockers", []), status["problem"]]
        if (text := "; ".join(filter(None, [state, *notes]))) != self._said:
            self.get_logger().info(text)
            self._said = text


def collect(overrides: dict[str, Any], arguments: list[str], network: bool) -> int:
    """Run until a signal to stop, and land. Returns the number of samples saved."""
    cv2.setNumThreads(1)
    if not network:
        keep_local()
    stopping = threading.Event()
    for name in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, lambda *_: stopping.set())
    with ExitStack() as opened:
        try:
            rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
            opened.callback(rclpy.try_shutdown)
            node = CollectorNode(overrides, opened)
        except (ParameterException, RuntimeError) as error:
            raise InputError(cause(error)) from error
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not stopping.is_set():
            executor.spin_once(REPORT_SECONDS)
    return node.station.capture.saved


def main() -> None:
    try:
        collect({}, sys.argv, NETWORK_FLAG in sys.argv)
    except (InputError, OSError) as error:
        sys.exit(f"collector: {error}")


if __name__ == "__main__":
    main()
