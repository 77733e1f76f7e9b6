"""The state of an unfinished training, in one safetensors file."""

from __future__ import annotations

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load, save

from roomsight_core.io.atomic import staged
from roomsight_core.training.distributed import ProcessGroup
from roomsight_core.types.errors import InputError

VERSION = 2  # of the recipes' networks and optimisers: another's checkpoint cannot be resumed


class History(BaseModel):
    step: int = 0
    seconds: float = 0.0
    losses: list[tuple[float, dict[str, float]]] = []
    """Seconds, and the mean of each term since the entry before."""
    validation: list[tuple[float, dict[str, float]]] = []


class Checkpoint:
    """`job` is JSON that identifies the data and settings: only the same job resumes."""

    def __init__(self, path: Path, job: str) -> None:
        self.path, self.job = path, job

    def save(
        self, network: torch.nn.Module, optimizers: list[torch.optim.Optimizer], history: History
    ) -> None:
        tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
        for number, optimizer in enumerate(optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"{number}/{index}/{name}": value for name, value in state.items()}
        with staged(self.path) as fresh:
            metadata = {"job": self.job, "history": history.model_dump_json()}
            save_tensors(tensors, fresh, metadata)

    def restore(
        self, network: torch.nn.Module, optimizers: list[torch.optim.Optimizer], group: ProcessGroup
    ) -> History:
        """From the main process's file: the others may be on other machines."""
        if not group.all_equal(self.job):
            raise InputError("the processes of this training have different data or settings")
        content = group.broadcast(
            self.path.read_bytes() if group.is_main_process and self.path.exists() else b""
        )
        if not content:
            return History()
        try:
            tensors = load(content)
        except SafetensorError as error:
            raise InputError(f"{self.path}: damaged; delete it to start afresh") from error
        # safetensors gives the metadata of a file only; it is in the JSON after the length.
        metadata = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")]).get(
            "__metadata__", {}
        )
        if json.loads(metadata.get("job", "null")) != json.loads(self.job):
            raise InputError(
                f"{self.path}: an unfinished training with other data or settings, or by another "
                "release; repeat its command to resume it, or delete this file to start afresh"
            )
        parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for name, value in tensors.items():
            owner, _, rest = name.partition("/")
            parts[owner][rest] = value
        network.load_state_dict(parts["network"])
        for number, optimizer in enumerate(optimizers):
            weights = [weight for group in optimizer.param_groups for weight in group["params"]]
            states: dict[int, Any] = defaultdict(dict)
            for name, value in parts[str(number)].items():
                index, _, field = name.partition("/")
                weight = weights[int(index)]
                # Fused optimisers walk a weight and its state in step, so the layouts must match.
                same = value.shape == weight.shape
                states[int(index)][field] = torch.empty_like(weight).copy_(value) if same else value
            optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(states)})
        return History.model_validate_json(metadata["history"])


def save_tensors(
    tensors: dict[str, torch.Tensor], path: Path, metadata: dict[str, str] | None = None
) -> None:
    # Written here, since the library reports a full disk as an error of its own.
    path.write_bytes(
        save({name: value.cpu().contiguous() for name, value in tensors.items()}, metadata)
    )
