from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collected import red_patch
from drone_collector_ros.labelling.filters import filtered
from drone_collector_ros.store.filter_rates import FILTERS, parse_rates, rotation
from roomsight_core.types.boxes import mask_box
from roomsight_core.types.errors import InputError


@given(st.lists(st.integers(0, 5), min_size=7, max_size=7).filter(any))
def test_each_filter_comes_at_its_rate(rates):
    text = ",".join(f"{name}={rate}" for name, rate in zip(FILTERS, rates, strict=True))
    counts = Counter(islice(rotation(parse_rates(text)), 10 * sum(rates)))
    assert [counts[name] for name in FILTERS] == pytest.approx([10 * r for r in rates], abs=1)


@pytest.mark.parametrize("text", ["blur", "flip=-1", "flip=x", "flip=nan"])
def test_bad_rates_are_refused(text):
    with pytest.raises(InputError, match=text[:4]):
        parse_rates(text)


@pytest.mark.parametrize("name", FILTERS)
def test_a_filter_changes_the_picture_and_keeps_box_and_depth_on_the_object(name):
    frame = red_patch()
    result = filtered(np.random.default_rng(0), name, frame)
    assert np.abs(result.rgb.astype(int) - frame.rgb).mean() > 1
    np.testing.assert_array_equal(
        result.truth.boxes[0], mask_box((result.depth == 1500).view("u1"))
    )
    red, _, blue = result.rgb[result.masks[0] > 0].mean(0)
    assert red > 3 * blue
