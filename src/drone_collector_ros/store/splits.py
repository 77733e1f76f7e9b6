"""The split of a new capture's frames. It is chosen once, and never changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from roomsight_core.datasets.collected import SPARE

SHARES = {"train": 0.75, "val": 0.15, "test": 0.10}
CUT_CAPTURES = 3
"""An object's first captures are cut into stretches; later ones go whole to one split."""
GAP = 1.0  # seconds between frames of two splits
MIN_TO_CUT = 8  # frames
LONG = 40  # gaps: a capture this long can spare one more, to have validation in its middle


def whole_split(counts: Counter[str], frames: int) -> str:
    """The split that brings an object's `counts` of frames nearest to their shares."""

    def misfit(chosen: str) -> float:
        after = counts + Counter({chosen: frames})
        return sum(abs(after[name] / after.total() - share) for name, share in SHARES.items())

    return min(SHARES, key=misfit)


def stretches(seconds: Sequence[float]) -> list[str]:
    """For frames at these rising times: a split each, or `SPARE` in a gap."""
    times = np.asarray(seconds)
    for count in range(len(times), MIN_TO_CUT - 3, -1) if len(times) >= MIN_TO_CUT else ():
        val, test = (max(1, round(SHARES[name] * count)) for name in ("val", "test"))
        train = count - val - test
        first = train // 2 if times[-1] - times[0] > LONG * GAP else train
        plan = ("train", first), ("val", val), ("train", train - first), ("test", test)
        splits: list[str] = []
        for name, length in plan:
            if splits and length:
                resume = np.searchsorted(times, times[len(splits) - 1] + GAP - 1e-6)
                splits += [SPARE] * (int(resume) - len(splits))
            splits += [name] * length
            if len(splits) > len(times):
                break
        else:
            return splits + ["test"] * (len(times) - len(splits))
    return ["train"] * len(times)
