"""`collector_node`: a capture session's topics and services."""

from __future__ import annotations

import logging
import math
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import cv2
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

from drone_collector_ros.console.server import Console
from drone_collector_ros.flight.state import Motion, Telemetry
from drone_collector_ros.session.capture import CaptureSession, LiveSession
from drone_collector_ros.settings import Settings
from drone_collector_ros.store.filter_rates import parse_rates
from drone_collector_ros.tello.protocol import Address
from roomsight_core.messages.camera_info import camera_info_message
from roomsight_core.messages.detections import detections_message, to_detections
from roomsight_core.messages.images import image_message
from roomsight_core.messages.serialization import SECOND, header, serialize, stamp_of
from roomsight_core.ros.inputs import SENSOR_QOS
from roomsight_core.ros.isolation import keep_local, require_local_middleware
from roomsight_core.ros.paired_camera import PairedCamera
from roomsight_core.ros.running import steady_clock
from roomsight_core.types.errors import InputError, cause, on_command_line
from roomsight_core.types.frame import Frame
from roomsight_core.utils.logs import logger
from roomsight_core.utils.process import tune_process

FRAME_ID = "tello_camera_optical_frame"
REPORT_SECONDS = 0.2
NETWORK_FLAG = "--network"
UNMEASURED = dict.fromkeys(
    ["voltage", "temperature", "current", "charge", "capacity", "design_capacity"], math.nan
)


class CollectorNode(Node):
    """What it opens goes on `opened`, which lands the drone when it closes."""

    def __init__(self, overrides: dict[str, Any], opened: ExitStack) -> None:
        given = [Parameter(name, value=value) for name, value in overrides.items()]
        super().__init__("collector", parameter_overrides=given)
        settings = self._settings()
        self._pub_tracked = self.create_publisher(Detection2DArray, "tracked", 10)
        self._pub_state = self.create_publisher(String, "state", 10)
        self._trouble = self._said = ""
        root, rates = Path(settings.dataset).expanduser(), parse_rates(settings.filters)
        self.session: CaptureSession
        if settings.source == "topic":
            self.session = opened.enter_context(
                closing(LiveSession(root, settings.interval, rates))
            )
            self._camera = opened.enter_context(closing(PairedCamera(self, self._see)))
            self.create_timer(REPORT_SECONDS, self._follow_camera, clock=steady_clock())
        else:
            self._fly(settings, root, rates, opened)
        self.create_subscription(Detection2D, "target", self._draw, 10)
        self._serve("start", lambda: self.session.start(self.get_parameter("pattern").value))
        self._serve("stop", self.session.stop)
        self.create_timer(REPORT_SECONDS, self._report, clock=steady_clock())
        self._drawing: threading.Thread | None = None
        console = Console(
            self.session,
            settings.console_host,
            settings.console_port,
            lambda: self._trouble,
            partial(signal.raise_signal, signal.SIGINT),
        )
        opened.enter_context(closing(console)).announce(settings.browser)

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

    def _fly(
        self, settings: Settings, root: Path, rates: dict[str, float], opened: ExitStack
    ) -> None:
        from drone_collector_ros.session.drone import DroneSession

        ports = settings.control_port, settings.state_port, settings.video_port
        address = Address(settings.host, *ports)
        if settings.source == "sim":
            from drone_collector_ros.simulator.faults import parse_faults
            from drone_collector_ros.simulator.server import Simulator

            address = opened.enter_context(
                closing(Simulator(parse_faults(settings.faults)))
            ).address
        self._pub_image = self.create_publisher(Image, "image", SENSOR_QOS)
        self._pub_info = self.create_publisher(CameraInfo, "camera_info", SENSOR_QOS)
        self._pub_battery = self.create_publisher(BatteryState, "battery", 10)
        session = DroneSession(root, settings.interval, rates, address)
        self.session, session.watch = opened.enter_context(closing(session)), self._publish
        # A queue of one: an old command is worse than none.
        self.create_subscription(
            Twist, "cmd_vel", self._steer, QoSProfile(depth=1, reliability=SENSOR_QOS.reliability)
        )
        for name in ("takeoff", "land", "emergency"):
            self._serve(name, partial(self.session.command, name))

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
        self.session.operate(Motion(-linear.y, linear.x, linear.z, -math.degrees(twist.angular.z)))

    def _draw(self, target: Detection2D) -> None:
        """On a thread: catching up with the video must not keep `land` waiting."""

        def draw() -> None:
            try:
                drawn = to_detections(Detection2DArray(detections=[target]))
                if not drawn:
                    raise InputError("its name goes in results[0].hypothesis.class_id")
                frozen = self.session.freeze(stamp_of(target) / SECOND or None)
                self.session.draw(frozen, drawn.boxes[0].astype(float), drawn.names[0])
            except InputError as error:
                self.get_logger().warning(f"target refused: {error}")

        if not (self._drawing and self._drawing.is_alive()):
            self._drawing = threading.Thread(target=draw, daemon=True)
            self._drawing.start()

    def _see(self, frame: Frame, head: Any) -> None:
        self.session.see(frame)
        self._publish_tracked(head)

    def _follow_camera(self) -> None:
        self._camera.find_companions()
        self._trouble = self._camera.report()[0] or ""

    def _publish(self, frame: Frame) -> None:
        head = header(round(frame.seconds * SECOND), FRAME_ID)
        self._pub_info.publish(serialize(camera_info_message(head, frame.camera, frame.size)))
        if self._pub_image.get_subscription_count():
            self._pub_image.publish(serialize(image_message(head, frame.rgb)))
        self._publish_tracked(head)

    def _publish_tracked(self, head: Any) -> None:
        if self._pub_tracked.get_subscription_count():
            self._pub_tracked.publish(serialize(detections_message(head, self.session.tracked())))

    def _report(self) -> None:
        capture, flight = self.session.status(), self.session.flight_status()
        state = flight.state.value if flight else "saving" if capture.saving else "watching"
        self._pub_state.publish(String(data=state))
        if flight:
            self._publish_battery(flight.telemetry)
        notes = [flight.reason, *flight.blockers] if flight else [self._trouble]
        if (text := "; ".join(filter(None, [state, *notes, capture.problem]))) != self._said:
            self.get_logger().info(text)
            self._said = text

    def _publish_battery(self, telemetry: Telemetry | None) -> None:
        share = telemetry.battery / 100 if telemetry else math.nan
        battery = BatteryState(percentage=share, present=bool(telemetry), **UNMEASURED)
        battery.header.stamp = self.get_clock().now().to_msg()
        self._pub_battery.publish(battery)


def collect(overrides: dict[str, Any], arguments: list[str], network: bool) -> int:
    """Run until a signal to stop, and land. Returns the number of samples saved."""
    cv2.setNumThreads(1)
    if not network:
        keep_local()
        require_local_middleware(rclpy.get_rmw_implementation_identifier())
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
    return node.session.status().saved


def main() -> None:
    tune_process()
    on_command_line.set(True)
    logging.basicConfig(format="%(message)s")
    logger.setLevel(logging.INFO)
    try:
        collect({}, sys.argv, NETWORK_FLAG in sys.argv)
    except (InputError, OSError) as error:
        sys.exit(f"collector: {error}")


if __name__ == "__main__":
    main()
