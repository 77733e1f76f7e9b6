"""The processes of one training under `torchrun`, or a process on its own.

Each draws its own batches and all take the same step. The main one keeps time and writes.
"""

from __future__ import annotations

import os
import warnings

import torch
from torch import distributed
from torch.nn.parallel import DistributedDataParallel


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
        """The main process's `content`, whatever this process gives."""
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

    def synchronized(self, module: torch.nn.Module) -> torch.nn.Module:
        """`module`, with its gradients averaged over the processes in each backward pass."""
        if self.size == 1:
            return module
        # Batch norm's statistics stay each process's own, and the main one's are saved.
        with warnings.catch_warnings():
            # The older torch that ROS's Python 3.10 gets has only this name for it.
            warnings.filterwarnings("ignore", "`broadcast_buffers`", FutureWarning)
            return DistributedDataParallel(
                module, broadcast_buffers=False, gradient_as_bucket_view=True
            )

    def main_clock(self, seconds: float) -> float:
        """The main process's `seconds`, so that all stop at the same step."""
        if self.size == 1:
            return seconds
        clock = torch.tensor(seconds, device=self.device)
        distributed.broadcast(clock, 0)
        return float(clock)

    def close(self) -> None:
        if self.size > 1:
            distributed.destroy_process_group()
