"""Which kind of processor the figures are of."""

from __future__ import annotations

import platform
from pathlib import Path

AVX2_ONLY = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


def processor_kind(held_to_avx2: bool) -> str:
    flags = Path("/proc/cpuinfo").read_text().split()
    if "avx512f" in flags and not held_to_avx2:
        return "AVX-512"
    return "AVX2" if "avx2" in flags else platform.machine()
