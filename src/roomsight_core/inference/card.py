"""The model card: `model.json` in a model's folder."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field

from roomsight_core.types.errors import InputError, cause

FORMAT_VERSION = 1
CARD_FILE = "model.json"


class Card(BaseModel):
    """What every kind of model states. A kind adds its own fields in a subclass."""

    format_version: int = FORMAT_VERSION
    kind: str
    classes: list[str] = Field(min_length=1)
    threshold: float = Field(default=0.5, ge=0, le=1)
    recipe: dict[str, Any] = {}
    class_map: dict[str, list[str]] | None = None
    """The choice of classes that it was trained with, which scoring applies too."""
    scores: dict[str, Any] = {}

    def write(self, folder: Path) -> None:
        (folder / CARD_FILE).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")

    @classmethod
    def read(cls: type[C], folder: Path) -> C:
        path = folder / CARD_FILE
        if not path.is_file():
            reason = (
                f"not a model folder: it has no {CARD_FILE}"
                if folder.exists()
                else "no such folder"
            )
            raise InputError(f"{folder}: {reason}")
        try:
            content = json.loads(path.read_bytes())
            version = content.get("format_version") if isinstance(content, dict) else None
            if not isinstance(version, int) or version <= FORMAT_VERSION:
                return cls.model_validate(content)
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"{path}: not a valid model card: {cause(error)}") from error
        raise InputError(
            f"{path}: format version {version} is newer than this roomsight's {FORMAT_VERSION}; "
            "upgrade roomsight"
        )


C = TypeVar("C", bound=Card)
