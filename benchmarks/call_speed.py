"""Time a whole `Detector` call beside a peer's, in alternating rounds on the same frames.

python benchmarks/call_speed.py MODEL DATASET -- PEER_PYTHON benchmarks/peers/yolo26n.py
python benchmarks/call_speed.py MODEL DATASET -- python benchmarks/peers/faster_rcnn.py
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from peers.protocol import ANSWER, time_calls
from roomsight import Detector
from roomsight.evaluation import choose_samples
from roomsight_core.datasets.load import load_dataset
from roomsight_core.sampling import spread
from roomsight_core.sources import sample_frame


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("dataset", type=Path, help="pictures of one size")
    parser.add_argument("peer", nargs="+")
    parser.add_argument("--frames", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()

    _, samples = choose_samples(load_dataset(options.dataset), None)
    frames = [sample_frame(sample) for sample in spread(samples, options.frames)]
    detector = Detector(options.model)
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "frames.npy")
        np.save(path, np.stack([frame.rgb for frame in frames]))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([*options.peer, str(path)], **pipes) as peer:
            for _ in range(options.rounds):
                print(file=peer.stdin, flush=True)
                line = next(line for line in peer.stdout if line.startswith(ANSWER))
                this_round = json.loads(line.removeprefix(ANSWER))
                this_round["roomsight"] = time_calls(
                    lambda f: detector(
                        f.rgb, f.depth, None if f.depth is None else f.camera_or_assumed()
                    ),
                    frames,
                )
                for name, seconds in this_round.items():
                    times.setdefault(name, []).extend(seconds)
    ours = statistics.median(times["roomsight"])
    for name, seconds in times.items():
        median = statistics.median(seconds)
        print(f"{name}: {1000 * median:.2f} ms, {median / ours:.1f}x")


if __name__ == "__main__":
    main()
