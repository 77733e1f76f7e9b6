"""A detector node's parameters."""

from __future__ import annotations

from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor

from roomsight_core.inference.runtimes import DEVICES, check_device
from roomsight_core.streaming.rgbd_sync import DEFAULT_MAX_OFFSET
from roomsight_core.types.errors import InputError

MODELS_OWN = -1.0
READ_ON_CONFIGURE = ("model", "device", "threads", "target_frame")

# Dynamic typing lets `threshold:=1` and `classes:=[]` through; `check` then looks at the value.
PARAMETERS: dict[str, tuple[Any, ParameterDescriptor]] = {
    "model": ("", ParameterDescriptor(description="The model's folder.")),
    "threshold": (
        MODELS_OWN,
        ParameterDescriptor(
            description="The least score to publish, from 0 to 1, or -1 for the model's own.",
            floating_point_range=[FloatingPointRange(from_value=MODELS_OWN, to_value=1.0)],
            dynamic_typing=True,
        ),
    ),
    "classes": (
        [""],
        ParameterDescriptor(
            description="The names of the classes to publish; none means all.", dynamic_typing=True
        ),
    ),
    "max_depth_offset": (
        DEFAULT_MAX_OFFSET,
        ParameterDescriptor(
            description="Seconds by which a depth frame's stamp may differ from the colour's.",
            floating_point_range=[FloatingPointRange(from_value=0.0, to_value=0.3)],
        ),
    ),
    "target_frame": (
        "",
        ParameterDescriptor(
            description="The tf frame of 3D boxes and points; none means the camera's."
        ),
    ),
    "device": ("auto", ParameterDescriptor(description=f"One of {', '.join(DEVICES)}.")),
    "threads": (
        0,
        ParameterDescriptor(
            description="CPU threads for the network; 0 chooses by timing it.",
            integer_range=[IntegerRange(from_value=0, to_value=256, step=1)],
        ),
    ),
    "autostart": (
        True,
        ParameterDescriptor(description="Configure and activate on start.", read_only=True),
    ),
}


def class_filter(value: Any) -> set[str]:
    names = value if isinstance(value, list) or hasattr(value, "typecode") else [value]
    return {str(name) for name in names if name not in (None, "")}


def check(name: str, value: Any, classes: list[str] | None) -> None:
    """`classes` are the loaded model's, if there is one."""
    if name == "threshold":
        if type(value) not in (int, float) or not (0 <= value <= 1 or value == MODELS_OWN):
            raise InputError(f"threshold must be from 0 to 1, or -1 for the model's, not {value!r}")
    elif name == "classes" and classes:
        if unknown := sorted(class_filter(value) - set(classes)):
            raise InputError(f"the model has no class {unknown[0]!r}; it has {', '.join(classes)}")
    elif name == "device":
        check_device(value)
