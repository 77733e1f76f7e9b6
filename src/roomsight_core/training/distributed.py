"""The processes of one training under `torchrun`, or a process on its own.

Each draws its own batches and all take the same step. The leader alone keeps the time and writes.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

import torch
from torch import distributed


class ProcessGroup:
    def __init__(self, device: torch.device) -> None:
        self.rank, self.size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
        self.is_main_process, self.device = self.rank == 0, device
        if self.size > 1:
            if device.type == "cuda":
                self.device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
                torch.cuda.set_device(self.device)
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")

    def broadcast(self, content: bytes) -> bytes:
        """The leader's `content`, whatever this process gives."""
        if self.size == 1:
            return content
        length = torch.tensor(len(content), device=self.device)
        distributed.broadcast(length, 0)
        data = bytearray(content if self.is_main_process else int(length)) + b"\0"
        tensor = torch.frombuffer(data, dtype=torch.uint8).to(self.device)
        distributed.broadcast(tensor, 0)
        return tensor.cpu().numpy().tobytes()[:-1]

    def all_equal(self, job: str) -> bool:
        """Whether every process has the same `job`."""
        same = torch.tensor(float(self.broadcast(job.encode()) == job.encode()), device=self.device)
        if self.size > 1:
            distributed.all_reduce(same, distributed.ReduceOp.MIN)
        return bool(same)

    def average(self, weights: Iterable[torch.Tensor], seconds: float) -> float:
        """Give every process the mean gradient. Returns the leader's `seconds`."""
        if self.size == 1:
            return seconds
        gradients = []
        for weight in weights:
            weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad
            gradients.append(weight.grad)
        clock = torch.tensor([seconds * self.is_main_process], device=self.device)
        flat = torch.cat([*(gradient.flatten() for gradient in gradients), clock])
        distributed.all_reduce(flat)
        *sums, clock = flat.split([*(gradient.numel() for gradient in gradients), 1])
        for gradient, total in zip(gradients, sums, strict=True):
            gradient.copy_(total.view(gradient.shape) / self.size)
        return float(clock)

    def close(self) -> None:
        if self.size > 1:
            distributed.destroy_process_group()
