"""roomsight's own detectors: `train` or `teach` with its defaults, and `Detector`."""

from __future__ import annotations

import subprocess
import sys

from contenders import Deployed, Task
from roomsight import Detector
from roomsight_core.io.images import read_image


def train(task: Task) -> None:
    command = ["train", task.name.lower(), "--minutes", task.minutes]
    command = ["teach"] if task.name == "taught" else command
    command += [task.data, "--out", task.folder / "model", "--device", "cpu"]
    if task.name == "DUNet":
        command += ["--set", f"long_side={task.size}"]
    subprocess.run([sys.executable, "-m", "roomsight", *map(str, command)], check=True)


def load(task: Task, threshold: float | None) -> Deployed:
    detector = Detector(task.folder / "model", threshold=threshold, device="cpu")
    return Deployed(read_image, detector, list)
