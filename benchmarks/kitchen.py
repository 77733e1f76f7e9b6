"""Models in a bag with tf, judged by where the objects are known to be.

python benchmarks/kitchen.py POSITIONS.json BAG MODEL...: the file has x, y, z for each name.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

import roomsight
from roomsight_core.datasets.sources import bag_frames
from roomsight_core.inference.lifting import sample_depth
from roomsight_core.io.bags.reading import Bag
from roomsight_core.streaming.transforms import MissingTransform, TransformBuffer
from roomsight_core.types.poses import moved

LOOK_AHEAD = 30  # frames, for a slow transform
DRIFT, HIDDEN = 0.06, 0.15  # metres: of the poses; and in front of an object, to hide it


def views(path, positions):
    """Each frame, with every object's pixel, its tolerance, and whether it shows."""
    buffer, bag = TransformBuffer(), Bag(path)
    frames = list(bag_frames(bag, True, with_tf=True))
    for index, frame in enumerate(frames):
        for later in frames[index : index + LOOK_AHEAD]:
            buffer.add(later.transforms)
        try:
            local = moved(
                buffer.lookup(frame.frame_id, "map", frame.stamp), np.array([*positions.values()])
            )
        except MissingTransform:
            continue
        z = local[:, 2].clip(1e-3)
        pixels = frame.camera.project(local[:, :2] / z[:, None])
        depths = sample_depth(frame.depth, pixels[:, None] / frame.size)[:, 0]
        shown = ((pixels > 0) & (pixels < frame.size)).all(1) & ~(depths < z - HIDDEN)
        yield (
            frame,
            dict(
                zip(
                    positions,
                    zip(pixels, DRIFT * frame.camera.focal[0] / z, shown, strict=True),
                    strict=True,
                )
            ),
        )


def judge(model, frames):
    detector, counts = roomsight.Detector(model), {name: Counter() for name in frames[0][1]}
    for frame, truth in frames:
        found = detector(frame.rgb, frame.depth, frame.camera)
        for name, (pixel, slack, shown) in truth.items():
            boxes = found.boxes[found.names == name]
            hit = ((boxes[:, :2] - slack < pixel) & (pixel < boxes[:, 2:] + slack)).all(1).any()
            counts[name].update(
                shown=int(shown), found=int(hit and shown), right=int(hit), all=len(boxes)
            )
    for name, each in [*counts.items(), ("all", sum(counts.values(), Counter()))]:
        print(
            f"{model} {name}: found in {each['found']} of {each['shown']} frames; "
            f"{each['right']} of {each['all']} detections are right"
        )


if __name__ == "__main__":
    frames = list(views(Path(sys.argv[2]), json.loads(Path(sys.argv[1]).read_text())))
    for model in sys.argv[3:]:
        judge(model, frames)
