"""SAM 2's memory attention with the same results for less work."""

from __future__ import annotations

from typing import Any

import torch
from torch import nn
from torch.nn import functional


def _linear(weight: torch.Tensor, bias: torch.Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], len(weight), device="meta")
    layer.weight, layer.bias = nn.Parameter(weight, False), nn.Parameter(bias, False)
    return layer


class RotaryAttention(nn.Module):
    """In place of one of the model's own, which has one head.

    Channels are reordered so that those turned together lie in two halves, not in pairs. Values
    are averaged first and projected after, since a memory has a quarter of the channels.
    """

    def __init__(self, original: Any) -> None:
        super().__init__()
        self.query, self.key = (
            _linear(*(torch.cat([each[::2], each[1::2]]) for each in (layer.weight, layer.bias)))
            for layer in (original.q_proj, original.k_proj)
        )
        value, output = original.v_proj, original.o_proj
        self.output = _linear(output.weight @ value.weight, output(value.bias))

    def forward(
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        position_embeddings: tuple[torch.Tensor, torch.Tensor],
        num_k_exclude_rope: int = 0,
    ) -> tuple[torch.Tensor, None]:
        cos, sin = (each[0, :, ::2] for each in position_embeddings)
        queries = _turned(self.query(query), cos, sin)
        # The keys are those of whole pictures, and then the pointers, which are not turned.
        pictures = int(key.shape[2] - num_k_exclude_rope) // len(cos)
        still = cos.new_zeros(num_k_exclude_rope, cos.shape[1])
        cos, sin = torch.cat([*[cos] * pictures, still + 1]), torch.cat([*[sin] * pictures, still])
        keys = _turned(self.key(key), cos, sin)
        return self.output(functional.scaled_dot_product_attention(queries, keys, value)), None


def _turned(tokens: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    first, second = tokens.chunk(2, -1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)
