"""A model folder as a function from a picture to detections."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np

from roomsight_core.inference.card import Card
from roomsight_core.inference.lifting import with_3d
from roomsight_core.inference.model import Loader
from roomsight_core.inference.runtimes import (
    check_device,
)
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import check_units, same_aspect
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError, argument
from roomsight_core.types.frame import Frame, checked_rgb


class BaseDetector:
    """`loader_for` gives the loader for the card's `kind`."""

    def __init__(
        self,
        folder: Path,
        loader_for: Callable[[str], Loader],
        threshold: float | None,
        device: str,
        threads: int,
    ) -> None:
        check_device(device)
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"{argument('threshold')} must be from 0 to 1, not {threshold}")
        self.model = loader_for(Card.read(folder).kind)(folder, device, threads)
        self.card = self.model.card
        self.threshold = self.card.threshold if threshold is None else threshold
        self._lock = threading.Lock()

    def __call__(
        self,
        rgb: np.ndarray,
        depth: np.ndarray | None = None,
        camera: np.ndarray | PinholeCamera | None = None,
    ) -> Detections:
        """`rgb` is uint8, height x width x 3. `depth` is aligned with it, at any resolution, in
        metres (or integer millimetres). `camera` is `rgb`'s 3 x 3 K. With both, the result has
        `boxes_3d`."""
        frame = _checked(rgb, depth, camera)
        with self._lock:
            found = self.model(frame, self.threshold)
        return with_3d(found, frame.depth, frame.camera)


def _checked(
    rgb: np.ndarray, depth: np.ndarray | None, camera: np.ndarray | PinholeCamera | None
) -> Frame:
    rgb = checked_rgb(rgb)
    if depth is not None:
        depth = np.asarray(depth)
        if depth.ndim != 2 or not depth.size or not same_aspect(depth.shape, rgb.shape):
            raise InputError(f"depth of shape {depth.shape} is not aligned with RGB {rgb.shape}")
        check_units(depth)
    if isinstance(camera, PinholeCamera):
        camera = camera.resized(rgb.shape[1], len(rgb))
    elif camera is not None:
        if np.size(camera) != 9:
            raise InputError(f"the camera must be a 3 x 3 K, not of shape {np.shape(camera)}")
        camera = PinholeCamera.from_matrix(camera, rgb.shape[1], len(rgb))
    return Frame(rgb, depth=depth, camera=camera)
