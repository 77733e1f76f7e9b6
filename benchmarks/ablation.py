"""Add GP-Faster's parts one at a time, with the same seed and steps, and score each on test.

    python benchmarks/ablation.py DATASET FOLDER [STEPS]

Models already in FOLDER are scored without being trained again.
"""

from __future__ import annotations

import sys
from pathlib import Path

from labels import roomsight

PARTS = ["anchors", "hull", "depth_limit", "depth_input"]
ROWS = [*((count, 0) for count in range(len(PARTS) + 1)), (len(PARTS), 1)]  # parts, seed


def main(dataset: str, folder: str, steps: str = "600") -> None:
    print("| Parts | Seed | Graph | mAP50 | mAP50-95 |\n|---|---|---|---|---|")
    for count, seed in ROWS:
        model = Path(folder, f"{count}-parts-seed-{seed}")
        switches = [f"--set={part}={index < count}" for index, part in enumerate(PARTS)]
        if not model.exists():
            options = ["--out", model, "--steps", steps, "--seed", seed, *switches]
            roomsight("train", "dgp-faster", dataset, *options)
        scores = roomsight("eval", model, dataset, "--split", "test")
        name = f"+ {PARTS[count - 1]}" if count else "plain"
        figures = f"{scores['graph']} | {scores['map50']:.3f} | {scores['map50_95']:.3f}"
        print(f"| {name} | {seed} | {figures} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
