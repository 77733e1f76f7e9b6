"""Detectors trained on labels from one box, scored where the object was not captured.

python benchmarks/another_room.py FOLDER MINUTES [SEED]: five rendered objects, then a sixth.
python benchmarks/another_room.py FOLDER MINUTES SEQUENCE: a tracking video's last quarter.
"""

import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from labels import filmed, label, roomsight, true_boxes
from roomsight_core.datasets.writing import write_split
from roomsight_core.io.video import read_video
from roomsight_core.scene import captures
from roomsight_core.scene.room import furnish, products
from roomsight_core.scene.shots import robot_views
from roomsight_core.types.ground_truth import GroundTruth

ORBIT_FRAMES, TEST_FRAMES = 600, 300


def scored(folder, title, minutes):
    roomsight("train", "dunet", folder / "dataset", "--out", folder / title, "--minutes", minutes)
    classes = roomsight("eval", folder / title, folder / "elsewhere")["classes"]
    scores = {name: each["map50"] for name, each in classes.items()}
    print(title, {name: round(value, 3) for name, value in scores.items()}, flush=True)
    return scores


def rendered(folder, minutes, seed):
    """All six stand in the room throughout; the sixth is captured after the first training."""
    rng, things = np.random.default_rng(seed), products(6)
    names = [thing.name for thing in things]
    room = furnish(rng, things, look_alikes=2, pitch=1.5)
    write_split(islice(robot_views(rng, things), TEST_FRAMES), names, folder / "elsewhere/test")
    for name in names:
        video = folder / f"{name}.mp4"
        boxes = filmed(captures.orbit(room, name, ORBIT_FRAMES), name, video)
        label(video, boxes[0], name, folder / "dataset")
        if name in names[4:]:
            scores = scored(folder, f"{names.index(name) + 1} objects", minutes)
            print(f"mAP50 of the first five: {np.mean([scores[n] for n in names[:5]]):.3f}")


def real(folder, minutes, sequence):
    boxes, video = true_boxes(sequence), sequence / "video.mp4"
    label(
        video, boxes[0], "object", folder / "dataset", "--last", len(boxes) * 2 // 3, "--every=10"
    )
    frames = (
        replace(frame, truth=GroundTruth(box, ["object"]))
        for frame, box in zip(read_video(video), boxes, strict=True)
    )
    write_split(islice(frames, len(boxes) * 3 // 4, None), ["object"], folder / "elsewhere/test")
    scored(folder, "model", minutes)


if __name__ == "__main__":
    folder, minutes, choice = Path(sys.argv[1]), sys.argv[2], [*sys.argv[3:], "100"][0]
    if choice.isdigit():
        rendered(folder, minutes, int(choice))
    else:
        real(folder, minutes, Path(choice))
