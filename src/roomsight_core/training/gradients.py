"""One step's gradients: from a single batch, or from its shards on threads of their own."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import methodcaller

import numpy as np
import torch

from roomsight_core.pretrained.device import has_bf16
from roomsight_core.training.distributed import ProcessGroup
from roomsight_core.training.recipe import Recipe

Terms = dict[str, torch.Tensor]


class _Losses(torch.nn.Module):
    """DistributedDataParallel needs each step to go through one `forward`."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.network, self._losses = recipe.network, recipe.losses

    def forward(self, rng: np.random.Generator, device: torch.device) -> Terms:
        return self._losses(rng, device)


class Gradients:
    """Calling it fills in the weights' `grad`, and returns the terms of the loss."""

    def __init__(self, recipe: Recipe, group: ProcessGroup) -> None:
        self._device, self._rank, self._bf16 = group.device, group.rank, has_bf16(group.device)
        self.weights = [weight for weight in recipe.network.parameters() if weight.requires_grad]
        shards = recipe.shards() if group.size == 1 and group.device.type == "cpu" else [recipe]
        self._losses = [group.synchronized(_Losses(each)) for each in shards]
        self._threads = torch.get_num_threads()
        self._pool = ThreadPoolExecutor(min(len(shards), self._threads))
        torch.set_num_threads(max(1, self._threads // len(shards)))

    def _terms(self, shard: int, rng: np.random.Generator) -> Terms:
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bf16):
            return self._losses[shard](rng, self._device)

    def _of_shard(
        self, shard: int, rng: np.random.Generator
    ) -> tuple[Terms, Sequence[torch.Tensor]]:
        terms = self._terms(shard, rng)
        loss = torch.stack(list(terms.values())).sum() / len(self._losses)
        return terms, torch.autograd.grad(loss, self.weights, materialize_grads=True)

    def __call__(self, seed: int, step: int) -> Terms:
        # Each step has its own seed, so that a resumed run draws what an unbroken one would.
        rng = np.random.default_rng([seed, step, self._rank])
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        if len(self._losses) == 1:
            terms = self._terms(0, rng)
            torch.stack(list(terms.values())).sum().backward()
            return terms
        count = len(self._losses)
        parts, gradients = zip(
            *self._pool.map(
                self._of_shard,
                range(count),
                map(np.random.default_rng, rng.integers(2**63, size=count)),
            ),
            strict=True,
        )
        for weight, first, *others in zip(self.weights, *gradients, strict=True):
            weight.grad = torch.empty_like(weight).copy_(sum(others, first))
        return parts[0]

    def apply(self, optimizers: Sequence[torch.optim.Optimizer]) -> None:
        """Steps them on the shards' threads, which would otherwise wait."""
        run = self._pool.map if len(self._losses) > 1 else map
        list(run(methodcaller("step"), optimizers))

    def close(self) -> None:
        self._pool.shutdown()
        torch.set_num_threads(self._threads)
