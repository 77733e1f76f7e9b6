"""Muon: momentum whose every update is made near-orthogonal (Jordan et al., 2024).

torch's own Muon takes only matrices and treats them one by one; this one takes convolutions and
batches them, which on a small network is most of the optimiser's time.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import nn

QUINTIC = (3.4445, -4.7750, 2.0315)  # the paper's coefficients
ITERATIONS = 5  # the paper's


class Muon(torch.optim.Optimizer):
    def __init__(
        self, weights: Iterable[nn.Parameter], lr: float, weight_decay: float, momentum: float = 0.9
    ) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay, "momentum": momentum})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            batches = defaultdict(list)
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                gradient = _matrix(weight.grad)
                state = self.state[weight]
                if not state:
                    state["momentum"] = torch.zeros_like(gradient)
                momentum = state["momentum"].lerp_(gradient, 1 - group["momentum"])
                batches[gradient.shape].append((weight, gradient.lerp(momentum, group["momentum"])))
            for pairs in batches.values():
                updates = orthogonalized(torch.stack([update for _, update in pairs]))
                for (weight, _), update in zip(pairs, updates, strict=True):
                    view = weight.movedim(1, -1)
                    view.mul_(1 - group["lr"] * group["weight_decay"])
                    view.sub_(update.view(view.shape), alpha=group["lr"])


def _matrix(weight: torch.Tensor) -> torch.Tensor:
    """Outputs by inputs; of a channels-last weight this is a view."""
    return weight.movedim(1, -1).reshape(len(weight), -1)


def orthogonalized(matrices: torch.Tensor) -> torch.Tensor:
    """A Newton-Schulz iteration that takes each singular value to about 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalized(matrices.mT).mT.contiguous()
    a, b, c = QUINTIC
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    # Each step multiplies x by a polynomial of its Gram matrix. Those are far smaller than x, so
    # the steps are taken among them and applied once.
    gram, identity = x @ x.mT, torch.eye(x.shape[1], device=x.device)
    factor = product = torch.baddbmm(gram, gram, gram, beta=b, alpha=c).add_(identity, alpha=a)
    for _ in range(ITERATIONS - 1):
        gram = factor @ gram @ factor
        factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c).add_(identity, alpha=a)
        product = factor @ product
    return product @ x
