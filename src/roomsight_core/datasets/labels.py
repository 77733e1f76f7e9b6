"""What a format's reader hands over: labels as written, not yet checked against their images."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roomsight_core.types.ground_truth import Annotation

UNSEEN = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
"""Terminal colours, control characters, and bytes that were not text."""


def class_name(text: str) -> str:
    """Names that look the same are the same: accents composed, and single plain spaces."""
    return " ".join(UNSEEN.sub(" ", unicodedata.normalize("NFC", text)).split())


@dataclass
class Label:
    """All that one file says about one image."""

    source: Path
    image: Path | None
    image_name: str
    split: str
    rows: list[Annotation] = field(default_factory=list)
    size: tuple[int, int] | None = None
    """The width and height that the labelling tool saw."""
    normalised: bool = False
    own_file: bool = False
    """Its tool writes a file for each image, but none for an image with no object."""
    depth: Path | None = None
    camera: list[float] | None = None
    segmentations: dict[int, Any] = field(default_factory=dict)
    """By position in `rows`."""
    exhaustive: list[str] | None = None
    """The classes whose every object has a box, if that is not so of all."""
    capture: str | None = None
    mirrored: bool = False
    rejected: tuple[float, float, float, float] | None = None
    """x, y, width and height of what the user said is not of its one exhaustive class."""
    faults: list[str] = field(default_factory=list)


@dataclass
class Reading:
    labels: list[Label] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    collected: bool = False
