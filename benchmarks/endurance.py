"""A short bag of 1280x720 RGB-D, looped into the detector node.

python benchmarks/endurance.py MODEL MINUTES FPS
"""

import sys
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import psutil

from roomsight.report.runs import NODE, run_models
from roomsight_core.io.bags.reading import Bag
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.scene.room import products
from roomsight_core.scene.shots import walk

FRAMES, SIZE = 60, (1280, 720)


def enlarged(frame):
    rgb, depth = cv2.resize(frame.rgb, SIZE), cv2.resize(frame.depth, SIZE)
    return replace(frame, rgb=rgb, depth=depth, camera=frame.camera.resized(*SIZE), truth=None)


def watch(megabytes):
    while True:
        time.sleep(10)
        megabytes += [
            node.memory_info().rss / 1e6
            for node in psutil.Process().children(recursive=True)
            if NODE in node.cmdline()
        ]


if __name__ == "__main__":
    model, minutes, fps = Path(sys.argv[1]), float(sys.argv[2]), float(sys.argv[3])
    megabytes = []
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "short.mcap")
        write_bag(map(enlarged, walk(np.random.default_rng(1), products(), FRAMES)), path, 30)
        threading.Thread(target=watch, args=[megabytes], daemon=True).start()
        (run,) = run_models([model], Bag(path), fps, round(60 * minutes * fps / FRAMES))
    print(run.figures)
    latencies = [frame.latency for frame in run.playback.frames if frame.latency]
    thirds = [round(1000 * np.percentile(part, 99), 1) for part in np.array_split(latencies, 3)]
    print(f"p99 latency in each third of the run: {thirds} ms")
    if later := megabytes[6:]:
        print(f"Memory after the first minute: {min(later):.1f} to {max(later):.1f} MB")
