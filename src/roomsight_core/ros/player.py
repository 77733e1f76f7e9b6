"""Playing a bag into a real detector node over DDS."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from vision_msgs.msg import Detection2DArray, Detection3DArray

from roomsight_core.io.bags.playback import Playback, Sent, timetable
from roomsight_core.io.bags.reading import Bag
from roomsight_core.messages.detections import to_detections
from roomsight_core.messages.serialization import (
    DETECTIONS,
    deserialize,
    peek_stamp,
    stamp_of,
)
from roomsight_core.ros.inputs import SENSOR_QOS, TYPES
from roomsight_core.ros.isolation import isolate
from roomsight_core.ros.node_process import NodeProcess, node_process
from roomsight_core.ros.tf_listener import tf_publishers
from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import Progress

PATIENCE = 60.0  # seconds, for the node to start and to finish


@contextmanager
def spinning_node(name: str, namespace: str) -> Iterator[Node]:
    """A node in a context of its own, whose callbacks run on another thread."""
    context = rclpy.Context()
    context.init(["--ros-args", "--disable-external-lib-logs"])
    node = Node(name, namespace=namespace, context=context, start_parameter_services=False)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)

    def spin() -> None:
        with suppress(ExternalShutdownException):
            executor.spin()

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    try:
        yield node
    finally:
        executor.shutdown()
        thread.join()
        node.destroy_node()
        context.shutdown()


def play(
    bag: Bag, module: str, parameters: dict[str, Any], fps: float | None, loops: int
) -> Playback:
    """Start the node in `module`, and send it every frame of the bag `loops` times.

    This sets the process's ROS environment, so a library calls it in a child process.
    """
    isolate()
    namespace = f"/replay_{os.getpid()}"
    with (
        node_process(module, namespace, parameters) as detector,
        spinning_node("player", namespace) as node,
    ):
        return _Player(node, detector, bag).play(fps, loops)


class _Player:
    def __init__(self, node: Node, detector: NodeProcess, bag: Bag) -> None:
        self._node, self._detector, self._bag = node, detector, bag
        self._sent: dict[int, Sent] = {}
        self._status: dict[str, str] = {}
        self._reports = self._answers = self._answers_3d = 0
        self._peak_memory = 0
        self._process = psutil.Process(detector.process.pid)
        self._publishers = {
            role: node.create_publisher(TYPES[bag.types[topic]], role, SENSOR_QOS)
            for role, topic in bag.inputs.items()
        }
        self._tf = tf_publishers(node, bag.tf_topics)
        node.create_subscription(Detection3DArray, "detections_3d", self._answer_3d, 1000, raw=True)
        node.create_subscription(Detection2DArray, "detections", self._answer, 1000, raw=True)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._report, 10)

    def _answer(self, cdr: bytes) -> None:
        now = time.perf_counter()
        array = deserialize(cdr, DETECTIONS)
        frame = self._sent[stamp_of(array)]
        frame.latency, frame.found = now - frame.time, to_detections(array)
        self._answers += 1

    def _answer_3d(self, cdr: bytes) -> None:
        self._answers_3d += 1

    def _report(self, array: DiagnosticArray) -> None:
        for status in array.status:
            if status.name.startswith(f"{self._node.get_namespace()}/"):
                self._status = {pair.key: pair.value for pair in status.values}
                self._reports += 1
                with suppress(psutil.Error):
                    self._peak_memory = max(self._peak_memory, self._process.memory_info().rss)

    def _count(self, name: str) -> int:
        return int(self._status.get(name, 0))

    def _wait(self, done: Callable[[], bool], what: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not done():
            self._detector.check_alive()
            if time.monotonic() > deadline:
                raise InputError(f"the node did not {what} within {PATIENCE:.0f} s")
            time.sleep(0.02)

    def _caught_up(self) -> bool:
        handled = sum(self._count(name) for name in ("processed", "dropped", "skipped"))
        return handled == self._count("received") and self._answers >= self._count("processed")

    def play(self, fps: float | None, loops: int) -> Playback:
        # Two reports that name these publishers leave time for both ends to match each other.
        self._wait(lambda: all(self._count(f"{r}_publishers") for r in self._publishers), "start")
        reports = self._reports
        self._wait(lambda: self._reports > reports, "start")
        start, busy = 0.0, sum(self._process.cpu_times()[:2])
        report, total = Progress("Replaying"), self._bag.count * loops
        for seconds, role, cdr, frame in timetable(self._bag, fps, loops):
            report.update(len(self._sent) / total, f"{len(self._sent)} of {total}")
            self._detector.check_alive()
            start = start or time.perf_counter()
            time.sleep(max(0.0, start + seconds - time.perf_counter()))
            if frame:
                self._sent[peek_stamp(cdr)], frame.time = frame, time.perf_counter()
            (self._tf.get(role) or self._publishers[role]).publish(cdr)
        self._detector.check_alive()
        report.close()
        cores = (sum(self._process.cpu_times()[:2]) - busy) / (time.perf_counter() - start)
        reports = self._reports
        self._wait(lambda: self._reports > reports + 1 and self._caught_up(), "finish")
        return Playback(
            frames=list(self._sent.values()),
            received=self._count("received"),
            skipped=self._count("skipped"),
            carried=self._count("carried"),
            answers_3d=self._answers_3d,
            runtime=self._status["runtime"],
            memory_mb=self._peak_memory / 1e6,
            cpu_cores=cores,
        )
