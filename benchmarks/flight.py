"""Patterns flown in real time, through djitellopy, with delayed video and lost packets.

python benchmarks/flight.py SEED
"""

import sys
import tempfile
import threading
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from drone_collector_ros.labelling.refining import refine, segmenter
from drone_collector_ros.session.drone import DroneSession
from drone_collector_ros.simulator.faults import Faults
from drone_collector_ros.simulator.operator import Operator
from drone_collector_ros.simulator.server import Simulator
from drone_collector_ros.store.collection import editing
from drone_collector_ros.store.filter_rates import parse_rates
from roomsight_core.scene.captures import figure
from roomsight_core.scene.room import Placed, products
from roomsight_core.types.boxes import iou

WALK_SPEED, WALK_SECONDS = 0.8, 3.0


def cross(body, walker):
    """Half way between the drone and the object, from left to right."""
    room, (right, forward, _) = body.room, body.axes
    middle = body.position * [1, 1, 0] + 0.6 * forward
    for second in np.arange(0, WALK_SECONDS, 0.03):
        foot = middle + right * WALK_SPEED * (second - WALK_SECONDS / 2)
        body.room = replace(room, contents=[*room.contents, Placed(walker, foot)])
        time.sleep(0.03)
    body.room = room


def flown(operator, simulator, name, pattern, meanwhile=None):
    operator.face(name)
    operator.draw(name)
    body, start = simulator.body, time.time()
    yaw, place = body.yaw, body.position.copy()
    if meanwhile:
        threading.Timer(1, meanwhile).start()
    reason = operator.fly(pattern)
    seen = [truth for when, truth in simulator.truths.copy() if when > start]
    in_view = np.mean([name in truth.required.names for truth in seen])
    seconds, degrees = time.time() - start, np.degrees(body.yaw - yaw)
    operator.pause(WALK_SECONDS)
    print(
        f"{pattern} at {name}: {reason}; {seconds:.0f} s, turned {degrees:.0f} degrees, ended "
        f"{np.linalg.norm(body.position - place):.2f} m from its start, in view {in_view:.1%}, "
        f"{body.collisions} collisions",
        flush=True,
    )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    seed, names = int(sys.argv[1]), [thing.name for thing in products(4)]
    simulator = Simulator(Faults(video_delay=0.5, loss=0.03), seed=seed)
    with tempfile.TemporaryDirectory() as scratch, closing(simulator):
        session = DroneSession(Path(scratch), 0.5, parse_rates("none"), simulator.address)
        with closing(session):
            operator = Operator(session, simulator)
            operator.take_off()
            for pattern in sys.argv[2:] or ["orbit"]:
                flown(operator, simulator, names[seed % 3], pattern)
            walker = figure(np.random.default_rng(seed))
            flown(
                operator,
                simulator,
                names[(seed + 1) % 3],
                "arc",
                lambda: cross(simulator.body, walker),
            )
            flown(operator, simulator, names[3], "arc")
            operator.land()
        print(refine(Path(scratch), segmenter()))
        fits = {}
        with editing(Path(scratch)) as collection:
            for entry in collection.entries:
                (found,), truth = entry.objects, simulator.truth_at(entry.image["seconds"])
                name, box = found.name, found.box
                fit = iou(box, truth.boxes[truth.names.index(name)]) if name in truth.names else 0
                fits.setdefault(name, []).append(fit)
        for name, each in fits.items():
            print(
                f"{name}: {len(each)} labels, mean IoU {np.mean(each):.3f}, least {min(each):.2f}"
            )
