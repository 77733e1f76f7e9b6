"""Detect this room's objects: `roomsight.Detector(model)(rgb)`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from roomsight_core.inference.detector import Detector
    from roomsight_core.types.detections import Detections
    from roomsight_core.types.errors import InputError

__version__ = "0.2.0"
__all__ = ["Detections", "Detector", "InputError"]

# Imported on first use, so that the command starts without NumPy and OpenCV.
_HOMES = {
    "Detections": "types.detections",
    "Detector": "inference.detector",
    "InputError": "types.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'roomsight' has no attribute {name!r}")
    return getattr(import_module(f"roomsight_core.{_HOMES[name]}"), name)
