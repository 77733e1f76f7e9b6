"""What "not this one" does to false detections that the user has not seen.

python benchmarks/rejection.py DATASET FOLDER PICTURE...: the pictures show none of the objects. The
five best detections in their first half are rejected, and those in the second half are counted.
The models are left in FOLDER, as `before` and `after`.
"""

import shutil
import sys
from pathlib import Path

import numpy as np

import roomsight

REJECTED, THRESHOLDS = 5, (0.5, 0.4)


def detections(model, pictures):
    detector = roomsight.Detector(model, threshold=min(THRESHOLDS))
    return [detector(roomsight.read_image(path)) for path in pictures]


def main(source, folder, *pictures):
    dataset = shutil.copytree(source, Path(folder, "dataset"), copy_function=shutil.copyfile)
    seen, unseen = pictures[: len(pictures) // 2], pictures[len(pictures) // 2 :]
    roomsight.teach(dataset, before := Path(folder, "before"))
    false = [
        (path, found[row])
        for path, found in zip(seen, detections(before, seen), strict=True)
        for row in range(len(found))
    ]
    for path, one in sorted(false, key=lambda pair: -pair[1].scores[0])[:REJECTED]:
        print("rejected", Path(path).name, *one)
        roomsight.reject(dataset, path, one)
    roomsight.teach(dataset, after := shutil.copytree(before, Path(folder, "after")))
    for model in (before, after):
        scores = np.concatenate([each.scores for each in detections(model, unseen)])
        counts = ", ".join(f"{(scores >= each).sum()} at {each}" for each in THRESHOLDS)
        print(f"{model.name}: {counts}, in {len(unseen)} pictures", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
