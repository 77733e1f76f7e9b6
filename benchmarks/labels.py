"""Labels from one box, against a tracking benchmark's boxes or the rendered room's.

python benchmarks/labels.py [SEQUENCE...]: each is a folder of video.mp4 and groundtruth_rect.txt.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from roomsight_core.io.video import DEFAULT_FPS, write_video
from roomsight_core.scene import captures
from roomsight_core.scene.room import furnish, products
from roomsight_core.types.boxes import iou

SEEDS = (100, 101, 102)


def roomsight(*arguments):
    command = [sys.executable, "-m", "roomsight", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def true_boxes(sequence):
    lines = (sequence / "groundtruth_rect.txt").read_text().strip().splitlines()
    boxes = np.array([re.split(r"[,\s]+", line.strip()) for line in lines], float)
    boxes[:, 2:] += boxes[:, :2]
    return boxes


def filmed(frames, name, video):
    """Write the video. Returns the object's true boxes, all zero where it is out of sight."""
    boxes = []

    def pictures():
        for frame in frames:
            mine = [box for box, found, _ in frame.truth if found == name]
            boxes.append(mine[0] if mine else [0, 0, 0, 0])
            yield frame.rgb

    write_video(pictures(), video, DEFAULT_FPS)
    return np.array(boxes)


def label(video, box, name, out, *options):
    drawn = ",".join(map(str, [*box[:2], *(box[2:] - box[:2])]))
    return roomsight("label", video, "--box", drawn, "--name", name, "--out", out, *options)


def measured(video, boxes, scratch):
    start = time.monotonic()
    frames = label(video, boxes[0], "object", tempfile.mkdtemp(dir=scratch), "--every=10")["frames"]
    fits = [iou(np.array(row["box"]), boxes[row["index"]]) for row in frames if row["box"]]
    in_sight = sum(boxes[row["index"]].any() for row in frames)
    return fits, in_sight, time.monotonic() - start


def report(name, runs):
    fits, in_sight, seconds = (np.hstack(column) for column in zip(*runs, strict=True))
    print(
        f"| {name} | {len(fits)} of {in_sight.sum()} | {fits.mean():.3f} | {(fits < 0.5).sum()} "
        f"| {seconds.sum() / len(fits):.2f} |",
        flush=True,
    )


def scenes(seed):
    rng, thing = np.random.default_rng(seed), products(6)[seed % 6]
    room, name, walker = furnish(rng, [thing], look_alikes=0), thing.name, captures.figure(rng)
    twinned = captures.with_distractor(room, name, (0, 0.45))
    return name, {
        "orbit": captures.orbit(room, name, 450),
        "leaves the view": captures.look_away(room, name, 180),
        "covered": captures.crossing(room, name, 150, walker),
        "orbit, with a twin": captures.orbit(twinned, name, 450),
        "leaves the view, with a twin": captures.look_away(twinned, name, 180),
        "covered, with a twin": captures.crossing(twinned, name, 150, walker),
    }


if __name__ == "__main__":
    print("| Video | Kept | Mean IoU | Below 0.5 | Seconds a kept frame |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for sequence in map(Path, sys.argv[1:]):
            report(sequence.name, [measured(sequence / "video.mp4", true_boxes(sequence), scratch)])
        runs, video = {}, Path(scratch, "video.mp4")
        for name, videos in map(scenes, () if sys.argv[1:] else SEEDS):
            for title, frames in videos.items():
                boxes = filmed(frames, name, video)
                runs.setdefault(title, []).append(measured(video, boxes, scratch))
        for title, each in runs.items():
            report(title, each)
