"""Fitting the classifier of patches."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.optim.adamw import adamw

from instance_detector_ros.features import CHANNELS
from instance_detector_ros.head import Head

HIDDEN, STEPS, BATCH = 256, 500, 512
RATE, DROPOUT = 3e-3, 0.3
ADAMW: dict[str, Any] = {"weight_decay": 0.1, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8}
ADAMW |= {"fused": True, "amsgrad": False, "maximize": False}
PRIOR_LOGIT = -3.0  # most patches are no object
PARTS, ROUNDS = 24, 5  # of k-means, for each object
WELL_INSIDE = 0.7  # of a patch


class Patches(NamedTuple):
    features: np.ndarray
    labels: np.ndarray
    """The class that covers each patch, or -1."""
    shares: np.ndarray
    """How much of the patch it covers."""
    known: np.ndarray
    """Patches x classes: False where a class may be present without a label."""

    @classmethod
    def of_nothing(cls, features: np.ndarray, known: np.ndarray) -> Patches:
        """`known` is for each class, or for each patch and class."""
        rows = features.reshape(-1, features.shape[-1])
        return cls(
            rows,
            np.full(len(rows), -1),
            np.zeros(len(rows)),
            np.broadcast_to(known, (len(rows), known.shape[-1])),
        )


class Template(NamedTuple):
    features: np.ndarray
    label: int
    rejected: bool


def fit_head(parts: list[Patches], templates: list[Template], seed: int) -> Head:
    """One sigmoid for each class, so that a patch teaches only the classes that are known in it."""
    features, labels, shares, known = (
        torch.from_numpy(np.concatenate(each)) for each in zip(*parts, strict=True)
    )
    classes, useful = known.shape[1], known.any(1).nonzero()[:, 0]
    with torch.random.fork_rng([]), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        hidden, output = nn.Linear(features.shape[1], HIDDEN), nn.Linear(HIDDEN, classes)
        network = nn.Sequential(nn.Dropout(DROPOUT), hidden, nn.ReLU(), output)
        nn.init.constant_(output.bias, PRIOR_LOGIT)
        update = _adamw(list(network.parameters()))
        for step in range(STEPS):
            rows = useful[torch.randint(len(useful), (BATCH,))]
            wanted = (labels[rows, None] == torch.arange(classes)) * shares[rows, None].float()
            loss = functional.binary_cross_entropy_with_logits(
                network(features[rows].float()), wanted, known[rows].float(), reduction="sum"
            )
            update(loss / BATCH, RATE * (1 - step / STEPS))
    weights = {
        "hidden_weight": hidden.weight,
        "hidden_bias": hidden.bias,
        "class_weight": output.weight,
        "class_bias": output.bias,
    }
    weights["background"] = features[shares == 0][::4, :CHANNELS].float().mean(0)
    tokens = features[:, :CHANNELS]
    weights["prototypes"] = torch.stack(
        [
            _prototypes(tokens, shares * (labels == label), weights["background"])
            for label in range(classes)
        ]
    )
    means, owners, rejected = map(np.array, zip(*templates, strict=True))
    return Head(
        **{name: each.detach().numpy() for name, each in weights.items()},
        templates=means.astype(np.float32),
        template_classes=owners,
        template_rejected=rejected,
    )


def _adamw(weights: list[torch.Tensor]) -> Callable[[torch.Tensor, float], None]:
    """From a loss and a rate to one step. The `AdamW` class imports torch's compiler, which takes
    over a second."""
    means, squares = ([torch.zeros_like(each) for each in weights] for _ in range(2))
    steps = [torch.zeros(()) for _ in weights]

    @torch.no_grad()
    def update(loss: torch.Tensor, rate: float) -> None:
        gradients = list(torch.autograd.grad(loss, weights))
        adamw(weights, gradients, means, squares, [], steps, lr=rate, **ADAMW)

    return update


def _prototypes(
    tokens: torch.Tensor, shares: torch.Tensor, background: torch.Tensor
) -> torch.Tensor:
    """Spherical k-means over the patches that lie within one object."""
    inside = functional.normalize(tokens[shares >= WELL_INSIDE * shares.max()].float() - background)
    centres = inside[torch.arange(PARTS) * len(inside) // PARTS]
    for _ in range(ROUNDS):
        members = functional.one_hot((inside @ centres.T).argmax(1), PARTS).float()
        centres = functional.normalize(members.T @ inside)
    return centres
