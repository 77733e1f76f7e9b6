"""What marks a COCO dataset as one that roomsight collected."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from roomsight_core.types.errors import InputError

FORMAT_VERSION = 1
VERSION_KEY = "roomsight_format_version"  # in each COCO file's `info`
SPARE = "spare"
"""The file of labelled frames that are in no split."""
PENDING = "pending"
"""The folder of frames that have no labels yet."""
PENDING_SUFFIX = ".shot"


def is_collected(content: dict[str, Any], path: Path) -> bool:
    info = content.get("info")
    version = info.get(VERSION_KEY) if isinstance(info, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path}: format version {version} is newer than this roomsight's {FORMAT_VERSION}; "
            "upgrade roomsight"
        )
    return version is not None
