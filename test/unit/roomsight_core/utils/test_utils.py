import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from roomsight_core.utils.parallel import parallel_map
from roomsight_core.utils.sampling import thinned


@given(st.integers(0, 300), st.integers(2, 40))
def test_thinning_is_even_and_bounded(count, most):
    kept = thinned(range(count), most, int)
    assert min(count, most // 2) <= len(kept) <= most
    assert len(set(np.diff(kept))) <= 1


@given(st.lists(st.integers(), max_size=100))
def test_batches_keep_the_order(items):
    assert list(parallel_map(str, items)) == list(map(str, items))
