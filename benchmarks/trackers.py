"""The live tracker beside OpenCV's, from the first true box of each video.

python benchmarks/trackers.py SEQUENCE...: each is a folder of video.mp4 and groundtruth_rect.txt.
CSRT and KCF need opencv-contrib-python in place of opencv-python.
"""

import sys
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from drone_collector_ros.tracking.tracker import Tracker
from labels import true_boxes
from roomsight_core.io.video import read_video
from roomsight_core.motion.patch import Pyramid
from roomsight_core.types.boxes import iou, to_xywh


def ours(pictures, box):
    tracker = Tracker(Pyramid(pictures[0]), box)
    for rgb in pictures[1:]:
        state = tracker.update(Pyramid(rgb))
        yield state.box if state.status == "tracking" else None


def opencv(create, pictures, box):
    tracker = create()
    tracker.init(cv2.cvtColor(pictures[0], cv2.COLOR_RGB2BGR), to_xywh(box[None])[0].astype(int))
    for rgb in pictures[1:]:
        found, (x, y, width, height) = tracker.update(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
        yield np.array([x, y, x + width, y + height], float) if found else None


if __name__ == "__main__":
    cv2.setNumThreads(1)
    trackers = {"roomsight": ours} | {
        name: partial(opencv, create)
        for name in ("CSRT", "KCF", "MIL")
        if (create := getattr(cv2, f"Tracker{name}_create", None))
    }
    print("| Video | Tracker | Right | Wrong | CPU ms a frame |\n|---|---|---|---|---|")
    for sequence in map(Path, sys.argv[1:]):
        pictures = [frame.rgb for frame in read_video(sequence / "video.mp4")]
        truth = true_boxes(sequence)
        for name, track in trackers.items():
            start = time.process_time()
            pairs = [*zip(track(pictures, truth[0]), truth[1:], strict=False)]
            each = 1000 * (time.process_time() - start) / len(pairs)
            fits = np.array([-1 if a is None else iou(a, b) for a, b in pairs if b.any()])
            right, wrong = (fits >= 0.5).mean(), ((fits >= 0) & (fits < 0.5)).mean()
            print(
                f"| {sequence.name} | {name} | {right:.0%} | {wrong:.0%} | {each:.1f} |", flush=True
            )
