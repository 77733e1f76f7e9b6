"""`segment`: the mask in a box."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from drone_collector_ros.labelling import refining
from drone_collector_ros.labelling.propagation import mask_in_box
from drone_collector_ros.store.drawn import checked_box
from roomsight.api.calls import library_call
from roomsight_core.types.boxes import iou
from roomsight_core.types.frame import checked_rgb

MIN_MASK_FIT = 0.3  # IoU with its box, which may include hidden parts


def box_segmenter(
    sam: Path | None, device: str, enough: float = 1
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """With `enough` below 1, a good first mask saves the second look that `label` takes."""
    load = refining.segmenter(sam, device)

    def segment(rgb: np.ndarray, box: np.ndarray) -> np.ndarray:
        """Within the box; all of it, if SAM finds nothing that fits."""
        found = mask_in_box(load(), rgb, box, enough)
        inside = np.zeros(rgb.shape[:2], np.uint8)
        x1, y1, x2, y2 = (box + np.array([0, 0, 0.99, 0.99])).astype(int)
        inside[y1:y2, x1:x2] = 1
        return found.mask * inside if iou(found.box, box) > MIN_MASK_FIT else inside

    return segment


@library_call
def segment(image: np.ndarray, box: Sequence[float], *, device: str = "auto") -> np.ndarray:
    """The boolean mask of the object in a box of x1, y1, x2, y2, as labelling would find it."""
    rgb = checked_rgb(image)
    return box_segmenter(None, device)(rgb, checked_box(np.array(box, float), rgb.shape[1::-1])) > 0
