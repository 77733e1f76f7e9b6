"""`demo`: the whole loop in the rendered room."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Annotated, cast

import numpy as np
from pydantic import Field

from drone_collector_ros.flight.patterns import PATTERNS
from roomsight.api.calls import StrPath, as_path, library_call
from roomsight.api.collecting import download, refine
from roomsight.api.replaying import ReplayResult, replay
from roomsight.api.training import train
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.scene.room import products
from roomsight_core.scene.shots import walk
from roomsight_core.training.budget import Budget
from roomsight_core.training.job import Job
from roomsight_core.types.errors import InputError, argument
from roomsight_core.utils.child import call_in_child
from roomsight_core.utils.logs import logger, progress

MARKER = ".roomsight-demo"
REPORT = "report.html"
WALK_FRAMES = 300
FPS = 30


@library_call
def demo(
    *,
    out: StrPath = "out/demo",
    minutes: float = 2,
    objects: Annotated[int, Field(ge=1, le=4)] = 3,
    pattern: str = "orbit",
) -> ReplayResult:
    """Fly the simulator round some objects, train, and replay another room through the node."""
    from drone_collector_ros.simulator.flying import fly_round

    if pattern not in PATTERNS:
        raise InputError(f"there is no pattern {pattern!r}; the choices are {', '.join(PATTERNS)}")
    folder = as_path(out)
    job = Job("dunet", "fast", folder / "dataset", folder / "model", Budget(minutes))
    bag, things = folder / "walk.mcap", products(objects)
    _clear(folder, [job.dataset, job.out, job.checkpoint, bag, folder / REPORT])
    download()  # before the flight, so that a missing model costs no time
    logger.info("1/5 Flying the simulated Tello round each object.")
    call_in_child(fly_round, job.dataset, [str(thing.name) for thing in things], pattern)
    logger.info("2/5 Turning the tracker's boxes into masks.")
    logger.info(refine(job.dataset))
    logger.info("3/5 Training DUNet.")
    train(job.kind, job.dataset, job.out, minutes=minutes)
    logger.info("4/5 Recording an RGB-D walk, with the objects in a room of other walls and light.")
    frames = walk(np.random.default_rng(1), things, WALK_FRAMES)
    write_bag(progress(frames, "Recording", WALK_FRAMES), bag, FPS)
    logger.info("5/5 Replaying it through the ROS 2 node.")
    return cast(ReplayResult, replay(job.out, bag, report=folder / REPORT))


def _clear(out: Path, outputs: list[Path]) -> None:
    """Remove an earlier demo's outputs, and nothing else."""
    present = [path for path in outputs if path.exists()]
    if present and not (out / MARKER).exists():
        raise InputError(f"{present[0]}: not made by the demo; choose another {argument('out')}")
    for path in present:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    out.mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()
