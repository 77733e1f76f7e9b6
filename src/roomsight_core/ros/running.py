"""A node's `main`."""

from __future__ import annotations

import math
import signal
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import cv2
import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

from roomsight_core.types.errors import InputError
from roomsight_core.utils.child import interrupt_once
from roomsight_core.utils.process import tune_process

N = TypeVar("N", bound=Node)


def steady_clock() -> Clock:
    """For timers that must also run under simulated time when no bag is playing."""
    return Clock(clock_type=ClockType.STEADY_TIME)


def run_node(make: Callable[[], N], close: Callable[[N], object] = id) -> None:
    """Spin until a signal. A node that cannot start says why in one line."""
    # OpenCV's thread pool spins between frames, for work that takes microseconds.
    cv2.setNumThreads(1)
    tune_process()
    interrupt_once()
    try:
        rclpy.init()
        node = make()
    except (ParameterException, RuntimeError, ValueError) as error:
        sys.exit(f"error: {' '.join(str(error).split())}")
    except KeyboardInterrupt:
        return
    try:
        rclpy.spin(node)
    except (KeyboardInterrupt, ExternalShutdownException):
        pass
    except RuntimeError:
        # A signal can shut the context down in the middle of a callback.
        if rclpy.ok():
            raise
    finally:
        close(node)
        node.destroy_node()
        rclpy.try_shutdown()
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def fixed_parameters(node: Node, parameters: dict[str, tuple[Any, str]]) -> dict[str, Any]:
    """Declare read-only parameters from their defaults and descriptions. Returns their values."""
    values = {}
    for name, (default, text) in parameters.items():
        is_number = isinstance(default, float)  # `1` is as good as `1.0`
        descriptor = ParameterDescriptor(description=text, read_only=True, dynamic_typing=is_number)
        value = node.declare_parameter(name, default, descriptor).value
        if is_number and not (type(value) in (int, float) and 0 <= value < math.inf):
            raise InputError(f"{name} must be a number, 0 or more, not {value!r}")
        values[name] = value
    return values
