from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_collector_ros.store.splits import GAP, stretches


@given(st.lists(st.floats(0.03, 3), min_size=1, max_size=300))
def test_frames_of_two_splits_are_never_within_the_gap(steps):
    times = np.cumsum(steps)
    splits = np.array(stretches(times))
    assert len(splits) == len(times) and "train" in splits
    for name in ("val", "test"):
        others = times[(splits != name) & (splits != "spare")]
        assert np.abs(times[splits == name][:, None] - others).min(initial=GAP) > GAP - 1e-3


def test_stretches_have_the_papers_shares():
    counts = Counter(stretches(np.arange(206) / 2))
    assert [counts[name] for name in ("train", "val", "test")] == pytest.approx(
        [150, 30, 20], abs=3
    )
