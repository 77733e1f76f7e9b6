"""The protocol that every kind of detector meets."""

from __future__ import annotations

from pathlib import Path
from typing import Protocol

from roomsight_core.inference.card import Card
from roomsight_core.types.detections import Detections
from roomsight_core.types.frame import Frame


class Model(Protocol):
    """A loaded model. `Detector` checks its input, serialises its calls and adds 3D boxes.

    A slow one may also have `glance`, a quicker and coarser call, which nodes run between passes.
    """

    @property
    def card(self) -> Card: ...

    @property
    def graph(self) -> str:
        """Which form of it runs, such as `int8`."""

    runtime: str
    """What runs it, such as `OpenVINO on CPU`."""
    takes_depth: bool
    """Whether depth can change its 2D detections."""

    def __call__(self, frame: Frame, threshold: float) -> Detections:
        """Those that score at least `threshold`, best first, in the frame's pixels."""


class Loader(Protocol):
    def __call__(self, folder: Path, device: str, threads: int) -> Model:
        """`device` is `auto`, `cpu` or `cuda`. `threads` is 0 if the model may choose."""
