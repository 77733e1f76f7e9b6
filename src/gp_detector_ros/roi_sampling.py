"""The paper's choice of the RoIs that the classifier learns from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gp_detector_ros.priors import Priors
from gp_detector_ros.views import View
from roomsight_core.types import boxes

FOREGROUND_IOU = 0.5  # T_IoU, and T_BGH
FOREGROUND_SHARE = 0.25  # f_RoI
BACKGROUND, DROPPED = 0, -1


@dataclass(frozen=True)
class RoiSampler:
    priors: Priors
    hull: bool
    depth_limit: bool
    count: int

    def labels(self, rois: np.ndarray, view: View) -> tuple[np.ndarray, np.ndarray]:
        """Steps 2 to 5: each RoI's label and true box. One that fails a prior is dropped."""
        if not len(view.boxes):
            return np.full(len(rois), BACKGROUND), rois
        overlap = boxes.box_iou(rois, view.boxes)
        nearest = overlap.argmax(1)
        labels = np.where(overlap.max(1) >= FOREGROUND_IOU, view.labels[nearest], BACKGROUND)
        rows = np.flatnonzero(labels > BACKGROUND)
        passes, classes = np.ones(len(rows), bool), labels[rows] - 1
        if self.hull:
            passes &= self.priors.near_hull(boxes.sizes(rois[rows]) * view.to_paper, classes)
        if self.depth_limit and view.depth is not None:
            passes &= self.priors.within_depth(rois[rows], classes, view.depth)
        labels[rows[~passes]] = DROPPED
        return labels, view.boxes[nearest]

    def sample(
        self, rng: np.random.Generator, proposals: np.ndarray, view: View
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Steps 6 to 8: `count` RoIs, their labels and their true boxes. If too few are left,
        dropped ones make up the count."""
        rois = np.concatenate([proposals, view.boxes])
        labels, matched = self.labels(rois, view)
        foreground = rng.permutation(np.flatnonzero(labels > BACKGROUND))
        background = rng.permutation(np.flatnonzero(labels == BACKGROUND))
        chosen = np.r_[foreground[: int(FOREGROUND_SHARE * self.count)], background][: self.count]
        filled = np.r_[chosen, np.zeros(self.count - len(chosen), int)]
        labels = np.where(np.arange(self.count) < len(chosen), labels[filled], DROPPED)
        return rois[filled], labels, matched[filled]
