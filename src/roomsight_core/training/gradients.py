"""One step's gradients: from a single batch, or from its shards in processes of their own."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from roomsight_core.pretrained.device import has_bf16
from roomsight_core.training.distributed import ProcessGroup
from roomsight_core.training.recipe import Recipe
from roomsight_core.training.shard import Shard

Terms = dict[str, torch.Tensor]


class _Losses(torch.nn.Module):
    """DistributedDataParallel needs each step to go through one `forward`."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.network, self._losses = recipe.network, recipe.losses

    def forward(self, rng: np.random.Generator, device: torch.device, progress: float) -> Terms:
        return self._losses(rng, device, progress)


class Gradients:
    """Calling it fills in the weights' `grad`, and returns the terms of the loss."""

    def __init__(self, recipe: Recipe, group: ProcessGroup) -> None:
        self._device, self._rank, self._bf16 = group.device, group.rank, has_bf16(group.device)
        self.weights = [weight for weight in recipe.network.parameters() if weight.requires_grad]
        count = recipe.split() if group.size == 1 and group.device.type == "cpu" else 1
        self._losses = group.synchronized(_Losses(recipe))
        self._threads = torch.get_num_threads(), cv2.getNumThreads()
        if count > 1:
            torch.set_num_threads(max(1, self._threads[0] // count))
            cv2.setNumThreads(1)
        # Batch norm's statistics stay each process's own, and this one's are saved.
        self._shards = [Shard(self.weights, self._of_shard) for _ in range(count - 1)]

    def _terms(self, rng: np.random.Generator, progress: float) -> tuple[Terms, torch.Tensor]:
        """And their sum."""
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bf16):
            terms = self._losses(rng, self._device, progress)
        return terms, torch.stack(list(terms.values())).sum()

    def _of_shard(self, seed: int, progress: float) -> Sequence[torch.Tensor]:
        _, loss = self._terms(np.random.default_rng(seed), progress)
        return torch.autograd.grad(loss, self.weights, materialize_grads=True)

    def __call__(self, seed: int, step: int, progress: float) -> Terms:
        # Each step has its own seed, so that a resumed run draws what an unbroken one would.
        rng = np.random.default_rng([seed, step, self._rank])
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        for shard in self._shards:
            shard.start(int(rng.integers(2**63)), progress)
        terms, loss = self._terms(rng, progress)
        loss.backward()
        for count, shard in enumerate(self._shards, 2):
            for weight, gradient in zip(self.weights, shard.gradients(), strict=True):
                own = torch.zeros_like(weight) if weight.grad is None else weight.grad
                weight.grad = own.lerp_(gradient, 1 / count)
        return terms

    def close(self) -> None:
        for shard in self._shards:
            shard.close()
        torch.set_num_threads(self._threads[0])
        cv2.setNumThreads(self._threads[1])
