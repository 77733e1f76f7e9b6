"""`demo`: the whole loop in the rendered room."""

from __future__ import annotations

import shutil
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from drone_collector_ros.flight.patterns import PATTERNS
from drone_collector_ros.labelling.refining import refine, sam_files, segmenter
from drone_collector_ros.session.capture import CaptureSession
from drone_collector_ros.session.drone import DroneSession
from drone_collector_ros.session.targets import INTERVAL
from drone_collector_ros.simulator.operator import Operator
from drone_collector_ros.simulator.server import Simulator
from drone_collector_ros.store.filter_rates import DEFAULT_RATES
from roomsight.kinds import recipe_for
from roomsight.replay import Run, replay
from roomsight.report import write_report
from roomsight_core.io.bags.reading import Bag
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.scene.room import products
from roomsight_core.scene.shots import walk
from roomsight_core.training.budget import Budget
from roomsight_core.training.job import Job
from roomsight_core.training.pipeline import train
from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import progress, say

MARKER = ".roomsight-demo"
REPORT = "report.html"
WALK_FRAMES = 300
FPS = 30


def run_demo(out: Path, budget: Budget, objects: int, pattern: str) -> Run:
    if pattern not in PATTERNS:
        raise InputError(f"there is no pattern {pattern!r}; the choices are {', '.join(PATTERNS)}")
    job = Job("dunet", "fast", out / "dataset", out / "model", budget)
    bag = out / "walk.mcap"
    _clear(out, [job.dataset, job.out, job.checkpoint, bag, out / REPORT])
    things, sam = products(objects), segmenter()
    sam_files()  # before the flight, so that a missing model costs no time

    say("1/5 Flying the simulated Tello round each object.")
    _fly(job.dataset, [str(thing.name) for thing in things], pattern)
    say("2/5 Turning the tracker's boxes into masks.")
    result = refine(job.dataset, sam)
    say(f"Kept {result['kept']} of {result['sampled']} frames.")
    say("3/5 Training DUNet.")
    train(job, recipe_for(job))
    say("4/5 Recording an RGB-D walk, with the objects moved to a room of other walls and light.")
    rng = np.random.default_rng(1)
    write_bag(progress(walk(rng, things, WALK_FRAMES), "Recording", WALK_FRAMES), bag, FPS)
    say("5/5 Replaying it through the ROS 2 node.")
    runs = replay([job.out], Bag(bag))
    write_report(runs, Bag(bag), None, out / REPORT)
    return runs[0]


def _fly(dataset: Path, names: list[str], pattern: str) -> None:
    cv2.setNumThreads(1)
    capture = CaptureSession(dataset, INTERVAL, DEFAULT_RATES)
    with (
        closing(Simulator()) as simulator,
        closing(DroneSession(capture, simulator.address)) as station,
    ):
        operator = Operator(station, simulator)
        operator.take_off()
        for name in names:
            say(f"Drawing a box on the {name}, and flying the {pattern} pattern.")
            operator.face(name)
            operator.draw(name)
            reason = operator.fly(pattern, lambda: say(f"Flying: {capture.saved} samples so far."))
            say(f"Hovering: {reason}.")
        operator.land()


def _clear(out: Path, outputs: list[Path]) -> None:
    """Remove an earlier demo's outputs, and nothing else."""
    present = [path for path in outputs if path.exists()]
    if present and not (out / MARKER).exists():
        raise InputError(f"{present[0]}: not made by the demo; choose another --out")
    for path in present:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    out.mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()
