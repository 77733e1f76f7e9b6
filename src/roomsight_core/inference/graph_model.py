"""A model that is one trained ONNX graph, as `train` makes."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from pydantic import Field

from roomsight_core.inference.card import Card
from roomsight_core.inference.input_size import InputSize
from roomsight_core.inference.model import Loader
from roomsight_core.inference.runtimes import Runtime, cuda_runtime
from roomsight_core.inference.tuning import Tuned
from roomsight_core.types.boxes import box_iou, clip, to_xywh
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame

WEIGHTS_FILE = "weights.safetensors"
GRAPH_FILES = {"float": "float.onnx", "int8": "int8.onnx"}
MAX_CANDIDATES = 1000  # boxes that enter NMS, whose cost is quadratic
MAX_DETECTIONS = 100  # a picture, as COCO scores
VOTING_IOU = 0.7  # boxes that overlap a kept one by this much are averaged into it


class GraphCard(Card):
    preset: str
    input_size: InputSize
    graph: Literal["float", "int8"] = "float"
    """`int8` if that graph is accurate enough to be used."""
    nms_iou: float = Field(default=0.5, gt=0, le=1)
    priors: dict[str, Any] = Field(default_factory=dict)


class GraphModel:
    def __init__(self, folder: Path, device: str, threads: int) -> None:
        self.card = GraphCard.read(folder)
        self._runtime = cuda_runtime(folder / GRAPH_FILES["float"], device) or Tuned(
            # The float graph is never the less accurate, so it may stand in for the int8 one.
            {
                self.card.graph: _graph_file(folder, self.card.graph),
                "float": folder / GRAPH_FILES["float"],
            },
            threads,
        )
        self.runtime, self.takes_depth = self._runtime.name, bool(self.card.input_size.depth_stride)

    @property
    def graph(self) -> str:
        return self._runtime.choice.graph if isinstance(self._runtime, Tuned) else "float"

    def __call__(self, frame: Frame, threshold: float) -> Detections:
        return detect(self._runtime, self.card, frame, threshold)


def graph_loader(*kinds: str) -> Callable[[str], Loader]:
    """For a node that runs only these kinds."""

    def loader_for(kind: str) -> Loader:
        if kind not in kinds:
            raise InputError(f"this node does not run a {kind} model; use detector_node")
        return GraphModel

    return loader_for


def _graph_file(folder: Path, graph: str) -> Path:
    path = folder / GRAPH_FILES[graph]
    if not path.is_file():
        raise InputError(f"{path}: missing from the model folder")
    return path


def detect(runtime: Runtime, card: GraphCard, frame: Frame, threshold: float) -> Detections:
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
