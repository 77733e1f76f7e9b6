"""A model folder as a function from a picture to detections."""

from __future__ import annotations

import os
import threading
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from roomsight_core.inference.card import GRAPH_FILES, Card, read_card
from roomsight_core.inference.lifting import lift
from roomsight_core.inference.runtimes import CUDA, OnnxRuntime, OpenVino, Runtime, uses_cuda
from roomsight_core.types.boxes import box_iou, clip, to_xywh
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import same_aspect
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame

MAX_CANDIDATES = 1000
MAX_DETECTIONS = 100
VOTING_IOU = 0.7


class Detector:
    """`Detector(model)(rgb)` gives `Detections`, best first.

    `threshold` replaces the score threshold that training chose, and may be changed between calls.
    `device` is `auto`, `cpu` or `cuda`. `threads` sets the CPU threads; 0 chooses by timing.
    Calls from several threads take turns.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        threshold: float | None = None,
        device: str = "auto",
        threads: int = 0,
    ) -> None:
        folder = Path(model).expanduser()
        self.card = read_card(folder)
        self.threshold = self.card.threshold if threshold is None else threshold
        if not 0 <= self.threshold <= 1:
            raise InputError(f"the threshold must be from 0 to 1, not {threshold}")
        self.runtime: Runtime
        gpu = OnnxRuntime(_graph_file(folder, "float"), CUDA) if uses_cuda(device) else None
        if gpu and gpu.started:
            self.graph, self.runtime = "float", gpu
        elif device == "cuda":
            raise InputError("ONNX Runtime could not start CUDA; its own message above says why")
        else:
            self.graph = self.card.graph
            self.runtime = OpenVino(_graph_file(folder, self.graph), threads)
        self._turn = threading.Lock()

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
        with self._turn:
            found = detect(self.runtime, self.card, frame, self.threshold)
        if frame.depth is None or frame.camera is None:
            return found
        return replace(found, boxes_3d=lift(found.boxes, frame.depth, frame.camera))


def _graph_file(folder: Path, graph: str) -> Path:
    path = folder / GRAPH_FILES[graph]
    if not path.is_file():
        raise InputError(f"{path}: missing from the model folder")
    return path


def _checked(
    rgb: np.ndarray, depth: np.ndarray | None, camera: np.ndarray | PinholeCamera | None
) -> Frame:
    rgb = np.asarray(rgb)
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        raise InputError(
            f"expected uint8 RGB of height x width x 3, not {rgb.dtype} of shape {rgb.shape}"
        )
    if depth is not None:
        depth = np.asarray(depth)
        if depth.ndim != 2 or not depth.size or not same_aspect(depth.shape, rgb.shape):
            raise InputError(f"depth of shape {depth.shape} is not aligned with RGB {rgb.shape}")
    if camera is not None and not isinstance(camera, PinholeCamera):
        if np.size(camera) != 9:
            raise InputError(f"the camera must be a 3 x 3 K, not of shape {np.shape(camera)}")
        camera = PinholeCamera.from_matrix(camera, rgb.shape[1], len(rgb))
    return Frame(rgb, depth=depth, camera=camera)


def detect(runtime: Runtime, card: Card, frame: Frame, threshold: float) -> Detections:
    """Resize, run the network, and keep the best of each class's overlapping boxes."""
    boxes, scores = runtime(card.input_size.inputs(frame))
    if scores.shape[1] != len(card.classes):
        raise InputError(f"the card names {len(card.classes)} classes, its graph {scores.shape[1]}")
    scores = scores.ravel()
    passed = np.flatnonzero(scores >= threshold)
    if not len(passed):
        return Detections()
    if len(passed) > MAX_CANDIDATES:
        passed = passed[np.argpartition(-scores[passed], MAX_CANDIDATES)[:MAX_CANDIDATES]]
    rows, labels = np.divmod(passed, len(card.classes))
    boxes = boxes[rows] if boxes.ndim == 2 else boxes[rows, labels]
    height, width = frame.rgb.shape[:2]
    across, down = card.input_size.content(width, height)
    scale = np.array([width / across, height / down] * 2, np.float32)
    boxes, scores = clip(boxes * scale, width, height), scores[passed]
    rectangles = to_xywh(boxes)
    # A box wholly in the padding is clipped to nothing; a score of 0 takes it out.
    visible = scores * (rectangles[:, 2:].min(1) > 0)
    kept = cv2.dnn.NMSBoxesBatched(rectangles, visible, labels, 0, card.nms_iou)  # type: ignore[arg-type]
    best = np.asarray(kept, int)[:MAX_DETECTIONS]
    # Each kept box becomes the mean of those that agree with it, which is tighter and steadier.
    votes = (box_iou(boxes[best], boxes) > VOTING_IOU) * (labels[best, None] == labels) * scores**2
    voted = votes @ boxes / votes.sum(1, keepdims=True)
    return Detections(voted, scores[best], [card.classes[label] for label in labels[best]])
