"""A map's file: versioned JSON."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, PositiveInt, ValidationError

from object_map_ros.tables import OBJECT
from roomsight_core.datasets.folder import read_text
from roomsight_core.types.errors import InputError, cause

FORMAT = 1
STORED_WEIGHT = 20  # sightings that a loaded position counts as
MAX_BYTES = 200 * 10**6
Vector = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class MappedObject(BaseModel):
    """In the map's frame, in metres."""

    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    id: PositiveInt
    name: str
    position: Vector
    """The middle of its visible surface, over all the views of it."""
    size: Vector
    """Of an upright box along the map's axes."""
    state: Literal["present", "missing"]
    last_seen: FiniteFloat
    """In seconds, on the camera's clock."""
    confidence: FiniteFloat
    covariance: tuple[Vector, Vector, Vector]
    seen_from: Vector
    """Where the camera was, for the view that is best to go back to."""
    picture: bytes | None = Field(default=None, repr=False)
    """A small JPEG."""


class StoredObject(MappedObject):
    """With what the map needs to go on from here."""

    score: FiniteFloat
    updates: tuple[int, int]
    """The numbers of the updates in which it was first and last seen."""
    companions: list[int]
    """The ids of those of its name that were seen with it."""


class StoredMap(BaseModel):
    format: int
    frame: str
    last_id: int
    objects: list[StoredObject]


class _Version(BaseModel):
    format: int


def read_map(path: Path) -> StoredMap:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: over the limit of {MAX_BYTES // 10**6} MB")
        text = read_text(path)
        if (version := _Version.model_validate_json(text).format) > FORMAT:
            raise InputError(f"{path}: its format is {version}, which needs a newer roomsight")
        stored = StoredMap.model_validate_json(text)
    except (OSError, ValidationError) as error:
        raise InputError(f"{path}: cannot be read as an object map: {cause(error)}") from error
    if len({each.id for each in stored.objects}) < len(stored.objects):
        raise InputError(f"{path}: two objects have the same id")
    return stored


def to_record(row: np.void, ids: dict[int, int]) -> StoredObject:
    """`ids` has the id for each confirmed row's key."""
    return StoredObject(
        **{
            name: row[name].tolist()
            for name in ("id", "position", "size", "last_seen", "covariance", "seen_from", "score")
        },
        name=row["name"],
        state="missing" if row["missing"] else "present",
        confidence=round(row["score"] * (1 - min(1, row["absence"])), 3),
        picture=row["picture"],
        updates=(row["first_update"], row["last_update"]),
        companions=sorted(ids[key] for key in row["companions"] if key in ids),
    )


def to_rows(records: list[StoredObject]) -> np.ndarray:
    """A row's key is its id."""
    rows = np.zeros(len(records), OBJECT)
    row: Any
    for row, each in zip(rows, records, strict=True):
        for name in (
            "id",
            "name",
            "position",
            "size",
            "last_seen",
            "covariance",
            "seen_from",
            "score",
            "picture",
        ):
            row[name] = getattr(each, name)
        row["key"], row["companions"] = each.id, set(each.companions)
        row["missing"] = row["absence"] = each.state == "missing"
        row["first_update"], row["last_update"] = each.updates
    rows["weight"], rows["odometer"] = STORED_WEIGHT, np.nan
    return rows
