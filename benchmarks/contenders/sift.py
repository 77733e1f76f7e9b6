"""SIFT matching with a RANSAC homography for each taught view, as find_object_2d does it."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from contenders import Deployed, Row, Task

RATIO, REPROJECTION_ERROR, MIN_INLIERS = 0.8, 3.0, 6  # Lowe's; pixels; matches


def train(task: Task) -> None:
    """It has nothing to fit."""


def load(task: Task, threshold: float | None) -> Deployed:
    return Deployed(_grey, SiftDetector(task), list)


def _grey(path: Path) -> np.ndarray:
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


class SiftDetector:
    """Each object gets the box of its view with the most inliers."""

    def __init__(self, task: Task) -> None:
        self._sift, self._views, classes = cv2.SIFT_create(), [], task.classes()
        for picture in task.pictures("train"):
            points, descriptors = self._features(_grey(picture.path))
            for box, label in zip(picture.boxes, picture.labels, strict=True):
                inside = ((points >= box[:2]) & (points <= box[2:])).all(1)
                if inside.sum() >= MIN_INLIERS:
                    corners = box[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 1, 2)
                    view = classes[label], corners, points[inside], descriptors[inside]
                    self._views.append(view)

    def _features(self, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        keys, descriptors = self._sift.detectAndCompute(grey, None)
        return np.array([key.pt for key in keys], np.float32).reshape(-1, 2), descriptors

    def __call__(self, grey: np.ndarray) -> list[Row]:
        (points, descriptors), best = self._features(grey), {}
        if len(points) < MIN_INLIERS:
            return []
        matcher = cv2.FlannBasedMatcher()
        matcher.add([descriptors])
        for name, corners, own_points, own_descriptors in self._views:
            pairs = matcher.knnMatch(own_descriptors, k=2)
            good = {a.trainIdx: a.queryIdx for a, b in pairs if a.distance < RATIO * b.distance}
            if len(good) < MIN_INLIERS:
                continue
            mapping, inliers = cv2.findHomography(
                own_points[[*good.values()]], points[[*good]], cv2.RANSAC, REPROJECTION_ERROR
            )
            if mapping is None or inliers.sum() < max(MIN_INLIERS, best.get(name, [0])[0]):
                continue
            outline = cv2.perspectiveTransform(corners, mapping)
            if cv2.isContourConvex(outline):
                outline = outline.clip(0, grey.shape[::-1])
                best[name] = int(inliers.sum()), np.append(outline.min((0, 1)), outline.max((0, 1)))
        return [(box.tolist(), 1 - 1 / count, name) for name, (count, box) in best.items()]
