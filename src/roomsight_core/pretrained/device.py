"""Where and in what precision to train."""

from __future__ import annotations

import re

import torch

from roomsight_core.inference.runtimes import check_device
from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import logger


def training_device(name: str) -> torch.device:
    check_device(name)
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise InputError("device 'cuda' needs an NVIDIA GPU that torch can use")
    major, minor = torch.cuda.get_device_capability()
    oldest = min(map(int, re.findall(r"sm_(\d+)", " ".join(torch.cuda.get_arch_list()))), default=0)
    if 10 * major + minor >= oldest:
        return torch.device("cuda")
    reason = f"this build of torch needs a GPU of sm_{oldest} or later, not sm_{major}{minor}"
    if name == "cuda":
        raise InputError(reason)
    logger.warning(f"{reason}; the CPU is used")
    return torch.device("cpu")


def has_bf16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # The second also heeds ONEDNN_MAX_CPU_ISA, which holds a processor to fewer instructions.
    return torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
