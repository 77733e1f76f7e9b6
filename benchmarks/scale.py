"""Each command's time and peak memory, start-up included, on usual input and on ten times that.

python benchmarks/scale.py FOLDER [COMMAND...]
"""

from __future__ import annotations

import json
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from roomsight_core.augment.clutter import clutter
from roomsight_core.datasets.writing import write_split
from roomsight_core.io.atomic import staged
from roomsight_core.io.bags.writing import FRAME_ID, write_bag
from roomsight_core.io.video import DEFAULT_FPS, write_video
from roomsight_core.scene import textures
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import Annotation, GroundTruth
from roomsight_core.types.poses import Transform, yaw_quaternion

DISTINCT_PICTURES, OBJECTS_A_PICTURE = 500, 4
BAG_SIZE = (320, 180)
DISTANCE = 2.0  # metres
COMMANDS = {
    "dataset info": "dataset info data",
    "train": "train dunet data --out model --steps 500 --overwrite",
    "teach": "teach data --classes 'card 0,card 1' --out made/taught",
    "eval": "eval model data --split train",
    "detect, photos": "detect model data/train",
    "detect, video": "detect model video.mp4",
    "detect --out, video": "detect model video.mp4 --out made/found.mp4",
    "label": "label video.mp4 --box {box} --name thing --out made/labelled --every 30",
    "bag make": "bag make data --split train --compressed --out made/bag",
    "map": "map model tour.mcap --out made/map.json",
    "detect, bag": "detect model long.mcap",
    "replay": "replay model long.mcap --fps 1000",
}
# Peak memory is taken in a small parent, since a child starts with its parent's peak.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@dataclass(frozen=True)
class Load:
    images: int
    """And frames of video."""
    classes: int
    size: tuple[int, int]
    bag_minutes: int = 0
    commands: tuple[str, ...] = tuple(COMMANDS)


LOADS = {
    "usual": Load(500, 10, (640, 360), 6),
    "10x as much": Load(5000, 100, (640, 360), 60),
    "1080p": Load(500, 10, (1920, 1080), commands=tuple(COMMANDS)[:-2]),
    "both": Load(5000, 100, (1920, 1080), commands=("train",)),
}


class Pictures:
    """Printed cards, one for each class, over clutter."""

    def __init__(self, load: Load) -> None:
        self.rng, self.size, self.side = np.random.default_rng(0), load.size, load.size[1] // 4
        self.walls = [cv2.resize(one.frame.rgb, load.size) for one in clutter(self.rng, 20)[0]]
        self.cards = [textures.printed(self.rng, self.side) for _ in range(load.classes)]

    def _frame(self, wall: int, placed: list[tuple[int, int, int]]) -> Frame:
        rgb, side = self.walls[wall % len(self.walls)].copy(), self.side
        for card, x, y in placed:
            rgb[y : y + side, x : x + side] = self.cards[card]
        rows = [Annotation([x, y, x + side, y + side], f"card {card}") for card, x, y in placed]
        return Frame(rgb, truth=GroundTruth.of(rows))

    def photos(self, count: int) -> Iterator[Frame]:
        lane = self.size[0] // OBJECTS_A_PICTURE
        limits = [len(self.cards), lane - self.side, self.size[1] - self.side]
        for index in range(count):
            drawn = self.rng.integers(limits, size=(OBJECTS_A_PICTURE, 3))
            yield self._frame(index, [(c, x + lane * n, y) for n, (c, x, y) in enumerate(drawn)])

    def video(self, count: int) -> Iterator[Frame]:
        """A camera that sways in front of one card, with depth and tf."""
        depth, camera = np.full(BAG_SIZE[::-1], DISTANCE), PinholeCamera.assumed(*self.size)
        for index in range(count):
            x = round(self.side * (2 - np.cos(index / 40)))
            place = np.array([-x * DISTANCE / camera.focal[0], 0, 0])
            pose = Transform("map", FRAME_ID, 0, place, yaw_quaternion(0))
            yield Frame(self._frame(0, [(0, x, self.side)]).rgb, depth=depth, transforms=[pose])


def write_inputs(load: Load, folder: Path) -> None:
    pictures, names = Pictures(load), [f"card {index}" for index in range(load.classes)]
    write_split(pictures.photos(100), names, folder / "data/val")
    write_split(pictures.photos(DISTINCT_PICTURES), names, folder / "data/train")
    _repeat(folder / "data/train", load.images // DISTINCT_PICTURES)
    if "label" in load.commands:
        write_video(
            (one.rgb for one in pictures.video(load.images)), folder / "video.mp4", DEFAULT_FPS
        )
        write_bag(pictures.video(load.images), folder / "tour.mcap", 30, compressed=True)
    if load.bag_minutes:
        small = [Frame(cv2.resize(one.rgb, BAG_SIZE)) for one in pictures.photos(100)]
        frames = islice(cycle(small), load.bag_minutes * 60 * 30)
        write_bag(frames, folder / "long.mcap", 30, compressed=True)


def _repeat(split: Path, times: int) -> None:
    coco = json.loads((split / "annotations.json").read_text())
    images, annotations = coco["images"].copy(), coco["annotations"].copy()
    for turn in range(1, times):
        for image in images:
            name = f"{turn}-{image['file_name']}"
            (split / name).hardlink_to(split / image["file_name"])
            coco["images"].append(image | {"id": len(coco["images"]) + 1, "file_name": name})
        for each in annotations:
            ids = {
                "id": len(coco["annotations"]) + 1,
                "image_id": each["image_id"] + turn * len(images),
            }
            coco["annotations"].append(each | ids)
    (split / "annotations.json").write_text(json.dumps(coco))


def measure(command: str, load: Load, folder: Path) -> str:
    words = shlex.split(COMMANDS[command].format(box=",".join([str(load.size[1] // 4)] * 4)))
    start = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-c", MEASURE, sys.executable, "-m", "roomsight", *words],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    seconds = time.monotonic() - start
    shutil.rmtree(folder / "made", ignore_errors=True)
    if done.returncode:
        sys.exit(done.stderr)
    return f"{seconds:.1f} s, {int(done.stdout) * 1024 / 1e9:.2f} GB"


if __name__ == "__main__":
    root = Path(sys.argv[1])
    for name, load in LOADS.items():
        if not (root / name).exists():
            with staged(root / name) as fresh:
                write_inputs(load, fresh)
    print(f"| Command | {' | '.join(LOADS)} |\n{'|---' * (1 + len(LOADS))}|")
    for command in sys.argv[2:] or COMMANDS:
        cells = [
            measure(command, load, root / name) if command in load.commands else ""
            for name, load in LOADS.items()
        ]
        print(f"| {command} | {' | '.join(cells)} |", flush=True)
