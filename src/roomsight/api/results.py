"""The base of every result. Its attributes are the keys of the command's JSON."""

from __future__ import annotations

import html
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict

from roomsight_core.types.table import Table


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", protected_namespaces=())

    def to_json(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return self.model_dump(mode="json", exclude_unset=True)

    def __dir__(self) -> list[str]:
        return [*type(self).model_fields, "to_json"]


class Result(Record):
    """It shows as text in a terminal, and with tables in a notebook."""

    @abstractmethod
    def _parts(self) -> Iterator[str | Table]: ...

    def __repr__(self) -> str:
        return "\n".join(map(str, self._parts()))

    __str__ = __repr__

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return "".join(
            f"<p>{html.escape(part)}</p>" if isinstance(part, str) else part.html()
            for part in self._parts()
        )
