"""`demo`: the whole loop in the rendered room."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, cast

import numpy as np
from pydantic import Field

from drone_collector_ros.flight.patterns import PATTERNS
from object_map_ros.goals import Costmap, choose_goal
from object_map_ros.object_map import ObjectMap
from roomsight.api.calls import StrPath, as_path, library_call
from roomsight.api.collecting import download, refine
from roomsight.api.mapping import ObjectRecord, make_map, objects_table
from roomsight.api.replaying import ReplayResult, replay
from roomsight.api.teaching import teach
from roomsight.api.training import train
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.scene.room import furnish, products
from roomsight_core.scene.tour import COSTMAP_CELL, floor_plan, tour
from roomsight_core.training.budget import Budget
from roomsight_core.training.job import Job
from roomsight_core.types.errors import InputError, argument
from roomsight_core.types.table import Table
from roomsight_core.utils.child import call_in_child
from roomsight_core.utils.logs import logger, progress

MARKER = ".roomsight-demo"
REPORT, MAP = "report.html", "map.json"
TOUR_FRAMES, MAP_INTERVAL = 600, 0.4  # for a lap at 0.7 m/s; seconds
FPS = 30


class DemoResult(ReplayResult):
    objects: list[ObjectRecord]
    """As `map` gives them."""
    goal: list[float] | None
    """x, y and yaw, at the first of them."""

    def _parts(self) -> Iterator[str | Table]:
        yield from super()._parts()
        yield objects_table(self.objects)
        if self.goal:
            yield "To go to the {}, the goal is x {:.2f}, y {:.2f}, yaw {:.2f}.".format(
                self.objects[0].name, *self.goal
            )


@library_call
def demo(
    *,
    out: StrPath = "out/demo",
    minutes: float | None = None,
    objects: Annotated[int, Field(ge=1, le=4)] = 3,
    pattern: str = "orbit",
) -> DemoResult:
    """Fly the simulator round some objects, teach them, and find and map them in another room.

    With `minutes`, DUNet is trained for that long in place of teaching.
    """
    from drone_collector_ros.simulator.flying import fly_round

    if pattern not in PATTERNS:
        raise InputError(f"there is no pattern {pattern!r}; the choices are {', '.join(PATTERNS)}")
    folder, things, rng = as_path(out), products(objects), np.random.default_rng(1)
    job = Job("dunet", "fast", folder / "dataset", folder / "model", Budget(minutes))
    bag, saved = folder / "walk.mcap", folder / MAP
    _clear(
        folder,
        [
            job.dataset,
            job.out,
            job.checkpoint,
            bag,
            folder / REPORT,
            saved,
            saved.with_suffix(".html"),
        ],
    )
    download()  # before the flight, so that a missing model costs no time
    logger.info("1/6 Flying the simulated Tello round each object.")
    call_in_child(fly_round, job.dataset, [str(thing.name) for thing in things], pattern)
    logger.info("2/6 Turning the tracker's boxes into masks.")
    logger.info(refine(job.dataset))
    if minutes:
        logger.info("3/6 Training DUNet.")
        train(job.kind, job.dataset, job.out, minutes=minutes)
    else:
        logger.info("3/6 Teaching.")
        teach(job.dataset, job.out)
    logger.info("4/6 Recording a robot's tour of a room with other walls and light.")
    room = furnish(rng, things)
    write_bag(progress(tour(rng, [room], TOUR_FRAMES), "Recording", TOUR_FRAMES), bag, FPS)
    logger.info("5/6 Replaying it through the ROS 2 node.")
    replayed = cast(ReplayResult, replay(job.out, bag, report=folder / REPORT))
    logger.info("6/6 Mapping the objects, and choosing a goal.")
    mapped, goal = make_map(job.out, bag, saved, interval=MAP_INTERVAL).objects, None
    if mapped:
        cells, corner = floor_plan(room)
        goal = [
            *choose_goal(ObjectMap.load(saved).objects[0], Costmap(cells, COSTMAP_CELL, corner))
        ]
    return DemoResult(**replayed.to_json(), objects=mapped, goal=goal)


def _clear(out: Path, outputs: list[Path]) -> None:
    """Remove an earlier demo's outputs, and nothing else."""
    present = [path for path in outputs if path.exists()]
    if present and not (out / MARKER).exists():
        raise InputError(f"{present[0]}: not made by the demo; choose another {argument('out')}")
    for path in present:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    out.mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()
