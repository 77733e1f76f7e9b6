"""What the node and the command line add to a `Detector` call, at 640x480."""

from __future__ import annotations

import statistics
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from functools import partial
from pathlib import Path

import cv2
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from contenders import Task
from roomsight import Detector
from roomsight.report.runs import NODE, run_models
from roomsight_core.io.bags.reading import Bag
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.io.images import read_image
from roomsight_core.ros.inputs import SENSOR_QOS
from roomsight_core.ros.isolation import isolate
from roomsight_core.ros.node_process import node_process
from roomsight_core.ros.player import PATIENCE, spinning_node
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.utils.sampling import spread

SIZE, FPS, PICTURES, FRAMES, STARTS = (640, 480), 30, 60, 900, 5


def measure_node(task: Task) -> dict[str, float]:
    isolate()
    model = task.folder / "model"
    pictures = spread(task.pictures("test"), PICTURES)
    frames = [Frame(cv2.resize(read_image(each.path), SIZE)) for each in pictures]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "frames.mcap")
        write_bag(frames, path, FPS)
        bag = Bag(path)
        (run,) = run_models([model], bag, FPS, FRAMES // len(frames))
        starts = [_first_detection(model, bag) for _ in range(STARTS)]
    detector = Detector(model)

    def call_ms(pause: float) -> float:
        seconds = [
            timeit.timeit(partial(detector, one.rgb), partial(time.sleep, pause), number=1)
            for one in frames * 3
        ]
        return 1000 * statistics.median(seconds)

    command = [Path(sys.executable).with_name("roomsight"), "--help"]
    helps = timeit.repeat(lambda: subprocess.check_output(command), number=1, repeat=STARTS)
    return {
        "call_ms": call_ms(0),
        "paced_call_ms": call_ms(1 / FPS),  # Caches go cold between a camera's frames.
        "sent": run.figures["sent"],
        "processed": run.figures["processed"],
        **run.figures["latency_ms"],
        "cores": run.figures["cpu_cores"],
        "megabytes": run.figures["memory_mb"],
        "first_detection": statistics.median(starts),
        "help": statistics.median(helps),
    }


def _first_detection(model: Path, bag: Bag) -> float:
    """Seconds from starting the node's process, with the camera already running."""
    answered, cdr = threading.Event(), bytes(next(bag.records()).cdr)
    with spinning_node("camera", "/starting") as node:
        camera = node.create_publisher(Image, "image", SENSOR_QOS)
        node.create_subscription(Detection2DArray, "detections", lambda _: answered.set(), 1)
        start = time.monotonic()
        with node_process(NODE, "/starting", {"model": str(model)}) as detector:
            while not answered.wait(1 / FPS):
                detector.check_alive()
                if time.monotonic() - start > PATIENCE:
                    raise InputError(f"the node gave no detections within {PATIENCE:.0f} s")
                camera.publish(cdr)
            return time.monotonic() - start
