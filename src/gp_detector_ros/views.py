"""Training pictures: flipped, and for the `fast` preset also zoomed, moved and relit."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from gp_detector_ros.anchors import to_paper_frame
from roomsight_core.augment.transforms import GONE, affine, relight, warp, warp_boxes
from roomsight_core.datasets.examples import Example
from roomsight_core.inference.depth_features import depth_features
from roomsight_core.inference.input_size import PADDING, InputSize
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import as_metres

ZOOM = (0.8, 1.5)
WHOLE = 0.4  # furniture is often cut by the picture's edge, so less is needed than in a collage
MAX_HOLES = 0.3  # of the depth


@dataclass(frozen=True)
class View:
    image: np.ndarray
    boxes: np.ndarray
    labels: np.ndarray
    """From 1 for the first class; -1 for an object that is neither wanted nor wrong."""
    to_paper: np.ndarray
    """From this view's pixels to the paper's frame, across and down."""
    depth: np.ndarray | None
    geometry: np.ndarray | None


class Views:
    """`canvas` is the width and height of every view; without one, each picture is only resized."""

    def __init__(
        self, classes: list[str], size: InputSize, canvas: tuple[int, int] | None, flips: bool
    ) -> None:
        self.labels = {name: index for index, name in enumerate(classes, 1)}
        self.size, self.canvas, self.flips = size, canvas, flips

    def __call__(self, rng: np.random.Generator, example: Example) -> View:
        frame, source = example.frame, np.array([example.width, example.height])
        content = np.array(self.size.content(example.width, example.height))
        room = np.array(self.canvas or [self.size.rounded(side) for side in content])
        scale, place = content / source, content / 2
        if self.canvas:
            scale = scale * np.exp(rng.uniform(*np.log(ZOOM)) + rng.normal(0, 0.04, 2))
            place = room / 2 + rng.uniform(-0.5, 0.5, 2) * np.abs(room - source * scale)
        mirror = -1 if self.flips and rng.random() < 0.5 else 1
        mapping = affine(np.diag(scale * [mirror, 1]), source / 2, place)

        image = np.full((room[1], room[0], 3), PADDING, np.uint8)
        warp(frame.rgb, mapping, image)
        if self.canvas:
            relight(rng, image)
        depth = None
        if frame.depth is not None:
            depth = np.zeros(image.shape[:2], frame.depth.dtype)
            warp(frame.depth, mapping, depth, cv2.BORDER_CONSTANT, cv2.INTER_NEAREST)
        matrix = np.vstack([mapping, [0, 0, 1]]) @ frame.camera_or_assumed().matrix
        matrix[0, 0] *= mirror
        camera = PinholeCamera(matrix, *room)

        truth = example.truth
        boxes, share = warp_boxes(truth.boxes, mapping, np.array([0, 0, *room]))
        labels = np.array([self.labels[name] for name in truth.names], int)
        labels[(share < WHOLE) | truth.difficult] = -1
        to_paper = to_paper_frame(example.width, example.height) / scale
        geometry = self._geometry(rng, depth, camera, image.shape)
        return View(image, boxes[share > GONE], labels[share > GONE], to_paper, depth, geometry)

    def _geometry(
        self,
        rng: np.random.Generator,
        depth: np.ndarray | None,
        camera: PinholeCamera,
        shape: tuple[int, ...],
    ) -> np.ndarray | None:
        """With a real sensor's holes and error of scale, which stored depth may lack."""
        if not (stride := self.size.depth_stride):
            return None
        stored = np.zeros(shape[:2]) if depth is None else depth
        cells = as_metres(stored[stride // 2 :: stride, stride // 2 :: stride])
        blobs = cv2.resize(rng.random(rng.integers(4, 30, 2)), cells.shape[::-1])
        cells[blobs < np.quantile(blobs, MAX_HOLES * rng.random() ** 3)] = np.nan
        return depth_features(cells * np.float32(np.exp(rng.normal(0, 0.05))), camera, stride)
