"""3D position and track ids for a model of the demo's objects, with a noisy depth camera.

    python benchmarks/depth_accuracy.py out/demo/model

In each room the camera passes one object at 2 m, in an arc, with nothing in between.
"""

from __future__ import annotations

import sys

import numpy as np

from roomsight import Detector
from roomsight_core.inference.tracking import Tracker
from roomsight_core.scene.room import products
from roomsight_core.scene.sensor import sensed
from roomsight_core.scene.shots import pass_by, visible_centre
from roomsight_core.types.boxes import box_iou

ROOMS, FRAMES = 12, 60


def main(model: str) -> None:
    detector, rng = Detector(model), np.random.default_rng(2024)
    errors, changes = [], 0
    for room in range(ROOMS):
        tracker, ids = Tracker(), set()
        for stamp, frame in enumerate(pass_by(rng, products()[room % 3], FRAMES)):
            found = detector(frame.rgb, sensed(rng, frame.depth), frame.camera)
            tracks = tracker.update(found, stamp * 10**9 // 30).track_ids
            overlap = box_iou(frame.truth.boxes, found.boxes)[0]
            overlap *= np.array([name == frame.truth.names[0] for name in found.names])
            if overlap.max(initial=0) >= 0.5:
                ids.add(tracks[overlap.argmax()])
                position = found.boxes_3d[overlap.argmax(), :3]
                errors.append(100 * np.linalg.norm(position - visible_centre(frame, 0)))
        changes += max(0, len(ids) - 1)
    median, high, worst = np.percentile(errors, [50, 99, 100])
    print(f"found in {len(errors)} of {ROOMS * FRAMES} frames; {changes} id changes")
    print(f"error: median {median:.1f} cm, 99th percentile {high:.1f} cm, worst {worst:.1f} cm")


if __name__ == "__main__":
    main(sys.argv[1])
