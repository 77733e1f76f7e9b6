"""Ultralytics' YOLO models: its own trainer from scratch, its int8 export, its predict call."""

from __future__ import annotations

import json
import math
import os
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from contenders import Deployed, Row, Task, peers_device
from contenders.precision import has_bf16

os.environ.update(
    YOLO_OFFLINE="true",
    YOLO_AUTOINSTALL="false",
    YOLO_CONFIG_DIR=tempfile.gettempdir(),
    OPENVINO_TELEMETRY_OPTOUT="1",
)
from ultralytics import YOLO
from ultralytics.engine import trainer as engine

STRIDE = 32
SETTINGS = {"cache": "ram", "val": False, "plots": False, "save": False}
# The defaults are for long runs on a GPU: they step once in 64 images, in float32.
CPU_SETTINGS = {"batch": 8, "nbs": 8}
# With more steps planned it would choose MuSGD, whose bf16 takes 7 s a step on an AVX2 core.
EPOCHS, SHORT_RUN = 100, 10_000
WARM_UP_EPOCHS, WARM_UP_STEPS = 3, 150  # whichever is less: three epochs may be the whole run
GPU_SETTINGS = {"batch": 32, "nbs": 32, "amp": False}  # Its check of `amp` downloads a model.


def train(task: Task) -> None:
    os.chdir(task.folder)
    data = _as_yolo(task)
    model = YOLO(f"{task.name.lower()}.yaml")
    if peers_device() == "cpu":
        model.add_callback("on_train_start", _use_the_cpu_well)
        steps = math.ceil(len(task.pictures("train")) / CPU_SETTINGS["batch"])
        settings = CPU_SETTINGS | {
            "epochs": min(EPOCHS, max(1, SHORT_RUN // steps)),
            "warmup_epochs": min(WARM_UP_EPOCHS, WARM_UP_STEPS / steps),
        }
    else:
        settings = GPU_SETTINGS
    size = min(task.size, max(max(each.width, each.height) for each in task.pictures("train")))
    where = {"project": task.folder, "name": "run", "exist_ok": True, "device": peers_device()}
    model.train(
        **{"data": data, "time": task.minutes / 60, "imgsz": size} | where | SETTINGS | settings
    )
    model.export(format="openvino", quantize=8, data=data, imgsz=_shape(task), device="cpu")


def _use_the_cpu_well(trainer: Any) -> None:
    """Ultralytics leaves one core idle, and keeps channels-last and bf16 for GPUs."""
    engine.autocast = lambda *_, **__: torch.autocast("cpu", enabled=has_bf16())
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    trainer.model.to(memory_format=torch.channels_last)


def _as_yolo(task: Task) -> str:
    for split in ("train", "val"):
        Path(split).mkdir()
        for picture in task.pictures(split):
            link = Path(split, picture.path.name)
            link.symlink_to(picture.path)
            low, high = np.hsplit(picture.boxes / ((picture.width, picture.height) * 2), 2)
            rows = np.column_stack([picture.labels, (low + high) / 2, high - low])
            np.savetxt(link.with_suffix(".txt"), rows, "%g")
    content = {"path": str(task.folder), "train": "train", "val": "val", "names": task.classes()}
    Path("data.yaml").write_text(json.dumps(content))
    return "data.yaml"


def _shape(task: Task) -> list[int]:
    """The least height and width that hold every picture, so that no time goes on padding."""
    shapes = np.array([(each.height, each.width) for each in task.pictures("test")])
    needed = (shapes / shapes.max(1, keepdims=True)).max(0) * task.size
    return [STRIDE * math.ceil(length / STRIDE) for length in needed]


def load(task: Task, threshold: float | None) -> Deployed:
    model = YOLO(next(task.folder.rglob("*_int8_openvino_model")), task="detect")
    options = {} if threshold is None else {"conf": threshold}
    call = partial(model.predict, imgsz=_shape(task), verbose=False, **options)
    return Deployed(lambda path: cv2.imread(str(path)), call, _rows)


def _rows(results: Any) -> list[Row]:
    names = results[0].names
    return [
        (box, score, names[int(label)]) for *box, score, label in results[0].boxes.data.tolist()
    ]
