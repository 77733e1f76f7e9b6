"""What marks a COCO dataset as one that roomsight collected, even after another tool saved it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Any

from roomsight_core.types.errors import InputError

FORMAT_VERSION = 1
VERSION_KEY = "roomsight_format_version"  # in each COCO file's `info`
SPARE = "spare"
"""The file of labelled frames that are in no split."""
IMAGES, PENDING = "images", "pending"
"""The folders of pictures, and of the records of frames that have no labels yet."""
PENDING_SUFFIX = ".shot"
PICTURE_NAME = re.compile(r"(?P<folder>.+)-(?P<frame>\d{7,})(?:-(?P<filter>[a-z]+))?\.jpg")


def picture_file(folder: str, frame: int, filter: str | None = None) -> str:
    """From the dataset's root. Captures of one recording share the first part of `folder`."""
    return f"{IMAGES}/{folder}/{folder}-{frame:07}{f'-{filter}' if filter else ''}.jpg"


def depth_file(picture: str) -> str:
    return f"{picture.rpartition('.')[0]}_depth.png"


def fields_from_name(file_name: str, root: Path) -> dict[str, Any]:
    """The fields of an image that can be told from its file's name, if that is one of ours."""
    match = PICTURE_NAME.fullmatch(PureWindowsPath(file_name).name)
    if not match:
        return {}
    folder, frame, filter = match["folder"], int(match["frame"]), match["filter"]
    file = picture_file(folder, frame, filter)
    fields: dict[str, Any] = {
        "file_name": file,
        "capture": folder.partition("-")[0],
        "frame": frame,
    }
    if filter:
        fields |= {"filter": filter, "untouched_file_name": picture_file(folder, frame)}
    return fields | (
        {"depth_file_name": depth_file(file)} if (root / depth_file(file)).exists() else {}
    )


def is_collected(content: dict[str, Any], path: Path) -> bool:
    info = content.get("info")
    version = info.get(VERSION_KEY) if isinstance(info, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path}: format version {version} is newer than this roomsight's {FORMAT_VERSION}; "
            "upgrade roomsight"
        )
    if version is not None or (
        path.parent.name == "annotations" and path.with_stem(SPARE).exists()
    ):
        return True
    images = content.get("images")
    first = (
        str(images[0].get("file_name"))
        if isinstance(images, list) and images and isinstance(images[0], dict)
        else ""
    )
    return bool(first) and fields_from_name(first, path.parent).get("file_name") == first


def exhaustive_names(
    ids: Iterable[object] | None, names: dict[str, str], annotated: set[str]
) -> set[str]:
    """The fully labelled classes of a collected image. They are those that were drawn in it, so
    ids that another tool dropped, or left behind when it renumbered, can be done without."""
    listed = {names.get(str(id), "") for id in ids or ()}
    sound = ids is not None and "" not in listed and (listed <= annotated or listed >= annotated)
    return listed if sound else annotated
