"""What a user asks of a training."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roomsight_core.datasets.class_map import ClassMap
from roomsight_core.inference.card import CARD_FILE
from roomsight_core.inference.graph_model import GRAPH_FILES, WEIGHTS_FILE
from roomsight_core.training.budget import Budget
from roomsight_core.types.errors import InputError, argument

CURVES_FILE, SAMPLES_FILE = "curves.png", "samples.jpg"
PRIORS_FILE = "priors.png"
MODEL_FILES = {
    CARD_FILE,
    WEIGHTS_FILE,
    CURVES_FILE,
    SAMPLES_FILE,
    PRIORS_FILE,
    *GRAPH_FILES.values(),
}


def parse_changes(settings: list[str]) -> dict[str, Any]:
    """`NAME=VALUE` texts. Numbers with commas, or in brackets, are a list."""
    changes: dict[str, Any] = {}
    for text in settings:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f"{argument('set')} {text}: write it as NAME=VALUE")
        listed = re.fullmatch(r"\[([^\]]*)\]|([\d. ]+,[\d., ]*)", value)
        items = (listed[1] or listed[2] or "").replace(",", " ").split() if listed else None
        changes[name.replace("-", "_")] = value if items is None else items
    return changes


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
    class_map: ClassMap | None = None
    changes: dict[str, Any] = field(default_factory=dict)
    """To the preset's settings."""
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
        entries = list(self.out.iterdir()) if self.out.is_dir() else [self.out]
        names = {path.name if path.is_file() and path != self.out else "" for path in entries}
        if names - MODEL_FILES or (names and CARD_FILE not in names):
            raise InputError(
                f"{self.out}: holds more than a model; choose another {argument('out')}"
            )
        if names and not self.overwrite:
            remedy = f"add {argument('overwrite', True)} to replace it"
            raise InputError(f"{self.out}: already holds a model; {remedy}")
