import os
import signal

import pytest
import torch

from roomsight_core.training.shard import Shard
from roomsight_core.types.errors import InputError


@pytest.fixture
def weight():
    return torch.rand(4, 3, 2, 2).contiguous(memory_format=torch.channels_last)


@pytest.fixture
def shard(weight):
    def gradients_for(seed):
        if seed < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        torch.rand(10**6).sum()  # Enough work for OpenMP's threads.
        return [weight * (6 // seed)]

    torch.rand(10**6).sum()
    yield (shard := Shard([weight], gradients_for))
    shard.close()


def test_each_step_sees_the_weights_as_they_are_now(shard, weight):
    for seed in (1, 2, 3):
        weight += 1
        shard.start(seed)
        torch.testing.assert_close(shard.gradients()[0], weight * (6 // seed))


def test_an_error_or_a_death_in_the_child_is_raised(shard):
    shard.start(0)
    with pytest.raises(ZeroDivisionError):
        shard.gradients()
    shard.start(-1)
    with pytest.raises(InputError, match="killed"):
        shard.gradients()
