"""`demo`: the whole loop in the rendered room."""

from __future__ import annotations

import shutil
from itertools import islice
from pathlib import Path

import numpy as np

from roomsight.kinds import recipe_for
from roomsight.replay import Run, replay
from roomsight.report import write_report
from roomsight_core.bags.reading import Bag
from roomsight_core.bags.writing import write_bag
from roomsight_core.console import say, tracked
from roomsight_core.datasets.writing import write_split
from roomsight_core.errors import InputError
from roomsight_core.scene.room import products
from roomsight_core.scene.shots import snapshots, walk
from roomsight_core.training.budget import Budget
from roomsight_core.training.job import Job
from roomsight_core.training.pipeline import train

MARKER = ".roomsight-demo"
REPORT = "report.html"
PHOTOS = {"train": 320, "val": 60}
WALK_FRAMES = 300
FPS = 30


def run_demo(out: Path, budget: Budget) -> Run:
    job = Job("dunet", "fast", out / "dataset", out / "model", budget)
    bag = out / "walk.mcap"
    _clear(out, [job.dataset, job.out, job.checkpoint, bag, out / REPORT])
    rng, things = np.random.default_rng(0), products()
    classes = [str(thing.name) for thing in things]

    say(f"1/4 Rendering photos of: {', '.join(classes)}.")
    for split, count in PHOTOS.items():
        photos = tracked(islice(snapshots(rng, things), count), "Rendering", count)
        write_split(photos, classes, job.dataset / split)
    say("2/4 Training DUNet.")
    train(job, recipe_for(job))
    say("3/4 Recording a walk around a room that the model has not seen.")
    write_bag(tracked(walk(rng, things, WALK_FRAMES), "Recording", WALK_FRAMES), bag, FPS)
    say("4/4 Replaying it through the ROS 2 node.")
    runs = replay([job.out], Bag(bag))
    write_report(runs, Bag(bag), None, out / REPORT)
    return runs[0]


def _clear(out: Path, outputs: list[Path]) -> None:
    """Remove an earlier demo's outputs, and nothing else."""
    present = [path for path in outputs if path.exists()]
    if present and not (out / MARKER).exists():
        raise InputError(f"{present[0]}: not made by the demo; choose another --out")
    for path in present:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    out.mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()
