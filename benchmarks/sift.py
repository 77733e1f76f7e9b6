"""SIFT matching with a RANSAC homography for each taught view, as find_object_2d does it."""

import cv2
import numpy as np

from roomsight import Detections, read_image
from roomsight_core.types.boxes import as_boxes, clip

RATIO, REPROJECTION_ERROR, MIN_INLIERS = 0.8, 3.0, 6  # Lowe's; pixels; matches


class SiftDetector:
    """Each object gets the box of its view with the most inliers."""

    def __init__(self, samples):
        self._sift, self._views = cv2.SIFT_create(), []
        for sample in samples:
            points, descriptors = self._features(read_image(sample.image))
            for box, name, _ in sample.truth:
                inside = ((points >= box[:2]) & (points <= box[2:])).all(1)
                if inside.sum() >= MIN_INLIERS:
                    corners = np.array(box, np.float32)[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 1, 2)
                    self._views.append((name, corners, points[inside], descriptors[inside]))

    def _features(self, rgb):
        keys, descriptors = self._sift.detectAndCompute(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), None)
        return np.array([key.pt for key in keys], np.float32).reshape(-1, 2), descriptors

    def __call__(self, rgb):
        (points, descriptors), best = self._features(rgb), {}
        if len(points) < MIN_INLIERS:
            return Detections()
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
                best[name] = int(inliers.sum()), [*outline.min((0, 1)), *outline.max((0, 1))]
        names = sorted(best, key=lambda name: -best[name][0])
        boxes = clip(as_boxes([best[name][1] for name in names]), *rgb.shape[1::-1])
        return Detections(boxes, np.array([1 - 1 / best[name][0] for name in names]), names)
