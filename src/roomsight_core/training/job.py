"""What a user asks of a training."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from roomsight_core.errors import InputError
from roomsight_core.inference.card import CARD_FILE, GRAPH_FILES, WEIGHTS_FILE
from roomsight_core.training.budget import Budget

CURVES_FILE, SAMPLES_FILE = "curves.png", "samples.jpg"
MODEL_FILES = {CARD_FILE, WEIGHTS_FILE, CURVES_FILE, SAMPLES_FILE, *GRAPH_FILES.values()}


@dataclass(frozen=True)
class Job:
    kind: str
    preset: str
    dataset: Path
    out: Path
    budget: Budget = field(default_factory=Budget)
    backgrounds: tuple[Path, ...] = ()
    topic: str | None = None
    """The camera to take from a background bag."""
    seed: int = 0
    device: str = "auto"
    upright: bool = False
    overwrite: bool = False

    @property
    def checkpoint(self) -> Path:
        out = self.out.resolve()
        return out.with_name(f"{out.name}.checkpoint")

    def check_out(self) -> None:
        """Only an empty folder, or on request a model, is ever replaced."""
        if not self.out.exists():
            return
        names = {path.name for path in self.out.iterdir()} if self.out.is_dir() else {""}
        if names - MODEL_FILES:
            raise InputError(f"{self.out}: holds more than a model; choose another --out")
        if names and not self.overwrite:
            raise InputError(f"{self.out}: already holds a model; add --overwrite to replace it")
