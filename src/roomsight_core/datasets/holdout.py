"""Setting validation images aside without leaving their neighbours in training."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby

import cv2
import numpy as np

from roomsight_core.datasets.dataset import Sample
from roomsight_core.io.images import read_image
from roomsight_core.types.errors import InputError
from roomsight_core.utils.sampling import spread

VALIDATION_SHARE = 0.15  # DUNet's paper's
MAX_STRETCHES = 8
MAX_GAP = 30  # frames: a second of video
ALIKE = 0.9  # correlation of two thumbnails
MIN_IMAGES = 4  # one held out, a gap on each side, and one to train on


def hold_out(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Train and validation: stretches of the naturally ordered files, with a gap on each side.

    The result depends on the files alone, so that `eval` finds the same split as `train`.
    """
    rejections = [sample for sample in samples if sample.rejected]
    samples = [sample for sample in samples if not sample.rejected]
    # Roboflow's augmented copies of one photo share the name before `.rf.`.
    shots = [
        list(copies) for _, copies in groupby(samples, lambda s: str(s.image).split(".rf.")[0])
    ]
    count = len(shots)
    if count < MIN_IMAGES:
        raise InputError(
            f"{samples[0].image.parent}: {count} images are too few to set some aside for "
            f"validation; at least {MIN_IMAGES} are needed"
        )
    gap = _gap([copies[0] for copies in shots])
    stretches = int(np.clip(count / (20 * gap), 1, MAX_STRETCHES))
    length = max(1, round(count * VALIDATION_SHARE / stretches))
    remaining = Counter(name for sample in samples for name in sample.truth.names)
    held: list[int] = []
    removed: set[int] = set()
    for stretch in range(stretches):
        middle = int((stretch + 0.5) * count / stretches - length / 2)
        # The nearest place that holds an object and leaves most of each class to train on.
        starts = sorted(range(count - length + 1), key=lambda start: abs(start - middle))
        for start in starts[: count // stretches]:
            span = set(range(max(0, start - gap), min(count, start + length + gap))) - removed
            inside = range(start, start + length)
            lost = Counter(n for index in span for s in shots[index] for n in s.truth.names)
            if (
                span.issuperset(inside)
                and any(shots[index][0].truth.required.names for index in inside)
                and all(number < remaining[name] for name, number in lost.items())
            ):
                held += inside
                removed |= span
                remaining -= lost
                break
    if not held:
        raise InputError(
            f"{samples[0].image.parent}: too few images of each class to set some aside for "
            "validation; add more, or a val folder"
        )
    train = [s for index, copies in enumerate(shots) if index not in removed for s in copies]
    return train + rejections, [sample for index in sorted(held) for sample in shots[index]]


def _gap(samples: list[Sample]) -> int:
    """How many files apart pictures typically stop looking alike: 1 for photos, more for video."""

    @cache
    def look(index: int) -> np.ndarray:
        small = cv2.resize(read_image(samples[index].image, 32), (16, 16)).mean(2).ravel()
        small = small - small.mean()
        return small / (np.linalg.norm(small) + 1e-6)

    longest = min(MAX_GAP, max(1, len(samples) // 10))
    probes = spread(range(len(samples) - longest), 15)
    for gap in range(1, longest):
        if np.median([look(index) @ look(index + gap) for index in probes]) < ALIKE:
            return gap
    return longest
