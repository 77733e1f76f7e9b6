"""Where and in what precision to train."""

from __future__ import annotations

import torch

from roomsight_core.inference.runtimes import check_device
from roomsight_core.types.errors import InputError


def training_device(name: str) -> torch.device:
    check_device(name)
    cuda = name != "cpu" and torch.cuda.is_available()
    if name == "cuda" and not cuda:
        raise InputError("device 'cuda' needs an NVIDIA GPU that torch can use")
    return torch.device("cuda" if cuda else "cpu")


def has_bf16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())
