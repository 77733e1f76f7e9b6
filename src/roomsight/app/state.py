"""Where the user is, kept on disk so that a closed tab or a kill loses nothing."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, FiniteFloat, ValidationError

from roomsight_core.io.atomic import write_atomic
from roomsight_core.io.cache import cache_folder
from roomsight_core.types.errors import InputError

Box = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
Slot = Literal["label", "try"]


class Chosen(BaseModel):
    """What the user chose to look at: a file or folder, or else a live topic."""

    name: str
    path: str | None = None
    topic: str | None = None
    index: int = 0
    boxes: list[tuple[str, Box]] = []
    """Those drawn on frame `index`, with their names."""


class State(BaseModel):
    sources: dict[Slot, Chosen] = {}
    job: str = ""
    """The kind of the job that is running."""


class Desk:
    """A dataset's folder in the cache: the state, and copies of the files that were chosen."""

    def __init__(self, dataset: Path) -> None:
        self.folder = (
            cache_folder() / "app" / hashlib.sha256(os.fsencode(dataset.resolve())).hexdigest()[:16]
        )
        self.file, self._lock = self.folder / "state.json", threading.Lock()
        self.state = State()
        with suppress(OSError, ValidationError):
            self.state = State.model_validate_json(self.file.read_bytes())

    def save(self) -> None:
        with self._lock:
            write_atomic(self.file, self.state.model_dump_json().encode())

    def uploads(self, batch: str) -> Path:
        if not re.fullmatch("[0-9a-f]{8,32}", batch):
            raise InputError("the upload has no valid name")
        return self.folder / "uploads" / batch

    def choose(self, slot: Slot, chosen: Chosen | None) -> None:
        old = self.state.sources.pop(slot, None)
        if chosen:
            self.state.sources[slot] = chosen
        self.save()
        self.discard(old)

    def discard(self, chosen: Chosen | None) -> None:
        """Our copy of it, unless that is still in use. The user's own file is never touched."""
        used = {each.path for each in self.state.sources.values()}
        if chosen and chosen.path and chosen.path not in used:
            for batch in (self.folder / "uploads").glob("*"):
                if Path(chosen.path).is_relative_to(batch):
                    shutil.rmtree(batch, ignore_errors=True)
