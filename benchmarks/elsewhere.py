"""Objects that were shown in one place and are looked for in others: `teach` beside SIFT.

python benchmarks/elsewhere.py FOLDER DATASET...: each has a train and a test split. The models are
left in FOLDER.
"""

import sys
import time
from pathlib import Path

import numpy as np

from labels import roomsight
from roomsight import Detector, read_image
from roomsight_core.datasets.load import load_dataset
from roomsight_core.scoring.scores import SCORE_FLOOR, score
from sift import SiftDetector


def measured(detector, samples):
    found, seconds = [], []
    for sample in samples:
        rgb, start = read_image(sample.image), time.perf_counter()
        found.append(detector(rgb))
        seconds.append(time.perf_counter() - start)
    scores = score([each.truth for each in samples], found).summary(0.5)
    figures = " | ".join(
        f"{scores[key]:.3f}" for key in ("map50", "map50_95", "precision", "recall")
    )
    return f"{figures} | {1000 * np.median(seconds):.0f}"


if __name__ == "__main__":
    print(
        "| Data | Detector | Seconds to make | mAP50 | mAP50-95 | Precision | Recall | Call, ms |"
    )
    print("|---" * 8 + "|")
    for path in map(Path, sys.argv[2:]):
        dataset, model = load_dataset(path), Path(sys.argv[1], path.name)
        for name in ("taught", "SIFT"):
            start = time.monotonic()
            if name == "taught":
                roomsight("teach", path, "--out", model)
                detector = Detector(model, threshold=SCORE_FLOOR)
            else:
                detector = SiftDetector(dataset.usable("train"))
            made = f"{time.monotonic() - start:.0f}"
            print(
                f"| {path.name} | {name} | {made} | {measured(detector, dataset.usable('test'))} |",
                flush=True,
            )
