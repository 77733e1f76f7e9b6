"""The lifecycle node that every detector runs in."""

from __future__ import annotations

import sys
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import SetParametersResult
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from vision_msgs.msg import LabelInfo

from roomsight_core.inference.detector import BaseDetector
from roomsight_core.inference.model import Loader
from roomsight_core.inference.tracking import Tracker
from roomsight_core.messages.detections import label_info_message
from roomsight_core.messages.serialization import SECOND, header, serialize, typestore
from roomsight_core.ros import parameters
from roomsight_core.ros.camera import CameraInputs
from roomsight_core.ros.displays import Diagnostics
from roomsight_core.ros.inputs import LATCHED
from roomsight_core.ros.outputs import Outputs
from roomsight_core.ros.running import run_node, steady_clock
from roomsight_core.streaming.carrier import Carrier
from roomsight_core.streaming.rgbd_sync import Geometry
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame

REPORT_SECONDS = 0.5
USUAL_FRAMES = ((480, 640, 3), (360, 640, 3), (640, 480, 3))  # 4:3, 16:9 and portrait
SUCCESS, FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE


class DetectorNode(LifecycleNode):
    """Configuring loads the model, and activating subscribes."""

    def __init__(self, name: str, loader_for: Callable[[str], Loader]) -> None:
        super().__init__(name)
        self._loader_for = loader_for
        self._detector: BaseDetector | None = None
        self._camera: CameraInputs | None = None
        self._failure = ""
        self._announced: float | None = None
        self.add_on_set_parameters_callback(self._check_parameters)
        for parameter, (default, descriptor) in parameters.PARAMETERS.items():
            self.declare_parameter(parameter, default, descriptor)
        for service in (each for each in self.services if each.srv_type is ChangeState):
            service.callback = partial(self._change_state, service.callback)
        self._outputs = Outputs(self)
        self._labels = self.create_publisher(LabelInfo, "label_info", LATCHED)
        self._diagnostics = Diagnostics(self)
        self.create_timer(REPORT_SECONDS, self._report, clock=steady_clock())

    def _change_state(self, change: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
        """rclpy raises for a transition that the present state does not allow."""
        try:
            return change(request, response)
        except RuntimeError as error:
            self.get_logger().warning(f"transition refused: {cause(error)}")
            response.success = False
            return response

    def value(self, parameter: str) -> Any:
        return self.get_parameter_or(parameter).value

    def _check_parameters(self, changes: list[Any]) -> SetParametersResult:
        classes = self._detector.card.classes if self._detector else None
        try:
            for change in changes:
                if self._detector and change.name in parameters.READ_ON_CONFIGURE:
                    raise InputError(f"{change.name} can change only while unconfigured")
                parameters.check(change.name, change.value, classes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _load(self) -> BaseDetector:
        model = self.value("model")
        if not model:
            raise InputError("no model given: add --ros-args -p model:=FOLDER")
        detector = BaseDetector(
            Path(model).expanduser(),
            self._loader_for,
            None,
            self.value("device"),
            self.value("threads"),
        )
        parameters.check("classes", self.value("classes"), detector.card.classes)
        # Compiling for a new shape takes several frames' time, so the usual ones are done now.
        for shape in USUAL_FRAMES:
            detector(np.zeros(shape, np.uint8))
        typestore()
        return detector

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        try:
            self._detector, self._failure = self._load(), ""
        except InputError as error:
            self._failure = str(error)
            self.get_logger().error(self._failure)
            return FAILURE
        self._announce(self._detector)
        return SUCCESS

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self._outputs.set_target_frame(self.value("target_frame"))
        self._tracker, self._carrier = Tracker(), Carrier()
        self._camera = CameraInputs(self, self._process, lambda: self.value("max_depth_offset"))
        self.get_logger().info(f"detecting on {self._camera.topic}")
        return SUCCESS

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        if self._camera:
            self._camera.close()
            self._carrier.close()
        self._outputs.set_target_frame("")
        self._camera = None
        return SUCCESS

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        self._detector = self._announced = None
        return SUCCESS

    on_shutdown = on_error = on_cleanup

    def _threshold(self, detector: BaseDetector) -> float:
        chosen = self.value("threshold")
        return detector.card.threshold if chosen == parameters.MODELS_OWN else float(chosen)

    def _process(self, frame: Frame, head: Any, geometry: Future[Geometry]) -> Future[None]:
        detector, camera = self._detector, self._camera
        assert detector and camera, "the camera is closed before the model is unloaded"

        def run(model: Callable[[Frame, float], Detections]) -> Detections:
            known = camera.sync.so_far(geometry)._asdict() if detector.model.takes_depth else {}
            return model(replace(frame, **known), self._threshold(detector))

        def publish(found: Detections) -> None:
            if wanted := parameters.class_filter(self.value("classes")):
                found = found[np.array([name in wanted for name in found.names], bool)]
            found = self._tracker.update(found, round(frame.seconds * SECOND))
            self._outputs.publish_2d(head, found, frame.size)
            geometry.add_done_callback(
                lambda done: self._outputs.publish_3d(head, found, done.result())
            )

        glance = getattr(detector.model, "glance", None)
        return self._carrier.submit(
            frame.rgb, partial(run, detector.model), publish, glance and partial(run, glance)
        )

    def _announce(self, detector: BaseDetector) -> None:
        threshold = self._threshold(detector)
        if threshold != self._announced:
            head = header(self.get_clock().now().nanoseconds, "")
            self._labels.publish(
                serialize(label_info_message(head, detector.card.classes, threshold))
            )
            self._announced = threshold

    def _status(self) -> tuple[bytes, str, dict[str, object]]:
        if not self._detector:
            level = DiagnosticStatus.ERROR if self._failure else DiagnosticStatus.WARN
            return level, self._failure or "not configured", {}
        values: dict[str, object] = {
            "model": self.value("model"),
            "runtime": f"{self._detector.model.runtime}, {self._detector.model.graph}",
        }
        if not self._camera:
            return DiagnosticStatus.WARN, "not active", values
        trouble, figures = self._camera.report()
        figures |= self._carrier.values()
        if trouble := trouble or self._outputs.trouble():
            return DiagnosticStatus.WARN, trouble, values | figures
        return (
            DiagnosticStatus.OK,
            "detecting" if figures["received"] else "waiting",
            values | figures,
        )

    def _report(self) -> None:
        if self._detector:
            self._announce(self._detector)
        self._diagnostics.publish(*self._status(), log=bool(self._camera))


def run(name: str, loader_for: Callable[[str], Loader]) -> None:
    """A node's `main`."""

    def start() -> DetectorNode:
        node = DetectorNode(name, loader_for)
        if node.value("autostart"):
            if node.trigger_configure() != SUCCESS:
                sys.exit(1)
            node.trigger_activate()
        return node

    run_node(start, lambda node: node.on_cleanup(None))
