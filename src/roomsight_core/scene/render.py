"""A room seen by a camera: one homography a face, and a depth buffer."""

from __future__ import annotations

import cv2
import numpy as np

from roomsight_core.scene.room import Placed, Room
from roomsight_core.scene.viewpoint import Viewpoint
from roomsight_core.types.boxes import mask_box
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import Annotation, GroundTruth

NEAR = 0.05  # metres
MIN_VISIBLE = 0.5  # an object that shows less of itself is marked difficult
SQUARE = np.array([[1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 0, 1]], float)


def render(room: Room, camera: Viewpoint) -> Frame:
    canvas = _Canvas(room, camera)
    canvas.draw(room.shell, 0, inside=True)
    whole = [canvas.draw(placed, index) for index, placed in enumerate(room.contents, 1)]
    rows, masks = [], []
    for index, placed in enumerate(room.contents, 1):
        if placed.thing.name:
            mask = (canvas.ids == index).view(np.uint8)
            if area := cv2.countNonZero(mask):
                hidden = area < MIN_VISIBLE * whole[index - 1]
                rows.append(Annotation(mask_box(mask), placed.thing.name, hidden))
                masks.append(mask)
    rgb = cv2.GaussianBlur(canvas.rgb, (3, 3), 0.5)
    depth = 1 / np.maximum(canvas.nearness, 1e-3)
    return Frame(rgb, "the rendered room", GroundTruth.of(rows), depth, camera.intrinsics, masks)


class _Canvas:
    def __init__(self, room: Room, camera: Viewpoint) -> None:
        self.room, self.camera, self.matrix = room, camera, camera.intrinsics.matrix
        self.rgb = np.zeros((*camera.intrinsics.size[::-1], 3), np.uint8)
        self.nearness = np.zeros(self.rgb.shape[:2], np.float32)  # 1 / depth
        self.ids = np.zeros(self.rgb.shape[:2], np.uint8)

    def draw(self, placed: Placed, index: int, inside: bool = False) -> float:
        """Returns the pixels that it would cover if nothing hid it and the picture had no edge."""
        frames = placed.frames()
        normals = np.cross(frames[:, 2], frames[:, 1]) * (-1 if inside else 1)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        facing = ((self.camera.position - frames[:, 0]) * normals).sum(1) > 1e-4
        frames[:, 0] -= self.camera.position
        projected = frames @ (self.matrix @ self.camera.rotation).T
        gains = (0.8 + 0.25 * normals @ self.room.light)[:, None] * self.room.tint
        return sum(
            self._face(projected[face], placed.thing.faces[face], gains[face], index)
            for face in np.flatnonzero(facing)
        )

    def _face(self, frame: np.ndarray, texture: np.ndarray, gain: np.ndarray, index: int) -> float:
        corners = _in_front(SQUARE @ frame)
        if len(corners) < 3:
            return 0.0
        outline = (corners[:, :2] / corners[:, 2:]).astype(np.float32)
        area = cv2.contourArea(outline)
        left, top = np.maximum(np.floor(outline.min(0)), 0).astype(int)
        right, bottom = np.minimum(np.ceil(outline.max(0)) + 1, self.ids.shape[::-1]).astype(int)
        if right <= left or bottom <= top:
            return area
        while texture.shape[0] ** 2 > 3 * area and texture.shape[0] > 4:
            texture = cv2.pyrDown(texture)
        # From a pixel of the window to (u, v, 1) / depth, with u and v from 0 to 1 across the face.
        back = np.linalg.inv(frame[[1, 2, 0]].T) @ [[1, 0, left], [0, 1, top], [0, 0, 1]]
        xs = np.arange(right - left, dtype=np.float32)
        ys = np.arange(bottom - top, dtype=np.float32)[:, None]
        u, v, nearness = (a * xs + (b * ys + c) for a, b, c in back.tolist())
        window = np.s_[top:bottom, left:right]
        on_face = (cv2.min(u, v) >= -1e-5) & (cv2.max(u, v) <= nearness + 1e-5)
        mask = (on_face & (nearness > self.nearness[window])).view(np.uint8)
        side = texture.shape[0]
        patch = cv2.warpPerspective(
            cv2.transform(texture, np.diag(gain)),
            np.array([[side, 0, -0.5], [0, side, -0.5], [0, 0, 1]]) @ back,
            mask.shape[::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        cv2.copyTo(patch, mask, self.rgb[window])
        cv2.copyTo(nearness, mask, self.nearness[window])
        cv2.copyTo(np.full_like(mask, index), mask, self.ids[window])
        return area


def _in_front(corners: np.ndarray) -> np.ndarray:
    """The polygon cut at the near plane."""
    kept = []
    for start, end in zip(corners, corners[[1, 2, 3, 0]], strict=True):
        if start[2] >= NEAR:
            kept.append(start)
        if (start[2] >= NEAR) != (end[2] >= NEAR):
            kept.append(start + (end - start) * (NEAR - start[2]) / (end[2] - start[2]))
    return np.array(kept)
