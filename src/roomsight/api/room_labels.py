"""Room footage labelled by a taught detector, for a quicker network to learn from."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from roomsight.api.detector import Detector
from roomsight.api.teaching import HELD_ROOM, ROOM_SIDE, teach
from roomsight_core.datasets.examples import Example
from roomsight_core.datasets.footage import Footage, sample_footage
from roomsight_core.inference.segments import label_image
from roomsight_core.io.images import shrunk
from roomsight_core.training.job import Job
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import GroundTruth
from roomsight_core.utils.logs import progress

LABELLED_FRAMES = 240  # evenly spaced, over all sources
SURE, MAYBE = 0.5, 0.35  # of a detection's score. Between them it is neither wanted nor wrong.


def label_room(job: Job, room: list[Path], long_side: int) -> Footage:
    """With pictures no larger than `long_side`."""
    footage = sample_footage(room, job.topic, LABELLED_FRAMES, ROOM_SIDE, HELD_ROOM)
    with tempfile.TemporaryDirectory() as folder:
        classes = job.class_map.groups if job.class_map else None
        options: dict[str, Any] = {"topic": job.topic, "seed": job.seed, "device": job.device}
        teach(job.dataset, Path(folder, "model"), room=room, classes=classes, **options)
        detector = Detector(Path(folder, "model"), threshold=MAYBE, device=job.device)

        def labelled(example: Example) -> Example:
            rgb = example.frame.rgb
            found, small = detector(rgb), shrunk(rgb, long_side)
            doubtful = [
                score < SURE or found.names.index(name) < row
                for row, (_, score, name) in enumerate(found)
            ]
            found = found.with_boxes(found.boxes * len(small) / len(rgb))
            classes = frozenset(detector.card.classes)
            truth = GroundTruth(found.boxes, list(found.names), np.array(doubtful), classes)
            labels = label_image(found, (small.shape[1], len(small)))
            masks = [(labels == row + 1).view(np.uint8) for row in range(len(found))]
            return Example(Frame(small, truth=truth, masks=masks))

        seen, held = (
            [*map(labelled, progress(part, "Labelling the room"))]
            for part in (footage.seen, footage.held)
        )
    return Footage(seen, held, footage.rate)
