"""What `make bench` runs. A training that has finished is not run again."""

from __future__ import annotations

import argparse
import logging
import os
import sys
from pathlib import Path

from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import logger
from side_by_side.node import measure_node
from side_by_side.plan import contests
from side_by_side.report import write_docs
from side_by_side.results import result_of
from side_by_side.running import Runner


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="their environment's Python")
    parser.add_argument("--objects", type=Path, nargs="*", default=[], help="datasets for DUNet")
    parser.add_argument("--rooms", type=Path, nargs="*", default=[], help="and for GP-Faster")
    parser.add_argument("--minutes", type=float, default=10, help="of each training")
    choices = range(1, len(os.sched_getaffinity(0)) + 1)
    parser.add_argument("--cores", type=int, choices=choices, default=1, help="of each training")
    parser.add_argument("--out", type=Path, default=Path("out/bench"))
    parser.add_argument("--docs", type=Path, default=Path("docs"))
    given = parser.parse_args()

    plan = contests(given.out.resolve(), given.objects, given.rooms, given.minutes, given.cores)
    runner = Runner(given.peers)
    runner.train_all([task for contest in plan for task in contest.tasks], given.cores)
    outcomes = []
    for contest in plan:
        logger.info(f"Timing on {contest.name}")
        timings = runner.time_calls(contest.tasks)
        outcomes.append((contest, list(map(result_of, contest.tasks, timings))))
    print(write_docs(given.docs, outcomes, measure_node(plan[0].tasks[0])))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logger.setLevel(logging.INFO)
    try:
        main()
    except InputError as error:
        sys.exit(f"error: {error}")
