"""What `make bench` runs. A training that has finished is not run again."""

from __future__ import annotations

import argparse
import logging
import os
import sys
from pathlib import Path

from contenders import DEVICE_VARIABLE
from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import logger
from side_by_side.node import measure_node
from side_by_side.plan import PEERS, Planner
from side_by_side.processor import AVX2_ONLY, processor_kind
from side_by_side.report import write_docs
from side_by_side.results import results_of
from side_by_side.running import Runner


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="their environment's Python")
    parser.add_argument("--objects", type=Path, nargs="*", default=[], help="datasets for DUNet")
    parser.add_argument("--rooms", type=Path, nargs="*", default=[], help="and for GP-Faster")
    parser.add_argument("--elsewhere", type=Path, nargs="*", default=[], help="and to teach from")
    parser.add_argument(
        "--small",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="DUNet on rendered small objects",
    )
    parser.add_argument("--against", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--avx2", action="store_true", help="hold a better processor to AVX2")
    parser.add_argument(
        "--device", choices=["cpu", "cuda"], default="cpu", help="to train YOLO and score SAM on"
    )
    parser.add_argument("--minutes", type=float, default=10, help="of each training")
    choices = range(1, len(os.sched_getaffinity(0)) + 1)
    parser.add_argument("--cores", type=int, choices=choices, default=1, help="of each training")
    parser.add_argument("--out", type=Path, default=Path("out/bench"))
    parser.add_argument("--docs", type=Path, default=Path("docs"))
    given = parser.parse_args()

    os.environ.update({DEVICE_VARIABLE: given.device} | (AVX2_ONLY if given.avx2 else {}))
    processor = processor_kind(given.avx2)
    planner = Planner(given.out.resolve() / processor, given.minutes, given.cores, given.against)
    if not (plan := planner.contests(given.objects, given.rooms, given.elsewhere, given.small)):
        raise InputError("give at least one dataset")
    runner = Runner(given.peers)
    runner.train_all([task for contest in plan for task in contest.tasks], given.cores)
    outcomes = []
    for contest in plan:
        logger.info(f"Timing on {contest.name}")
        timings = runner.time_calls(contest.tasks)
        outcomes.append((contest, results_of(contest.tasks, timings)))
    first = plan[0].tasks[0]
    node = measure_node(first) if first.name == "DUNet" else {}
    print(write_docs(given.docs, processor, outcomes, node))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logger.setLevel(logging.INFO)
    try:
        main()
    except InputError as error:
        sys.exit(f"error: {error}")
