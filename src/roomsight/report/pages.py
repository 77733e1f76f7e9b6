"""Pages that are one HTML file, and load nothing."""

from __future__ import annotations

import base64
from functools import partial
from pathlib import Path
from typing import NamedTuple

import jinja2

from roomsight_core.io.atomic import staged
from roomsight_core.types.errors import InputError

HEAD_BYTES = 512


class Page(NamedTuple):
    template: str
    title: str
    """How its title begins, by which an earlier one is known."""
    kind: str

    def check(self, path: Path) -> None:
        """Only an earlier page of this kind is replaced."""
        if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
            raise InputError(f"{path}: the report must be an .html file")
        if path.exists():
            with path.open("rb") as file:
                if f"<title>{self.title}".encode() not in file.read(HEAD_BYTES):
                    raise InputError(
                        f"{path}: already exists, and is not {self.kind}; choose another name"
                    )

    def render(self, **values: object) -> str:
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters["jpeg"] = lambda data: (
            "data:image/jpeg;base64," + base64.b64encode(data).decode()
        )
        return environment.get_template(self.template).render(values)

    def write(self, path: Path, **values: object) -> None:
        with staged(path, partial(self.check, path)) as fresh:
            fresh.write_text(self.render(**values), encoding="utf-8", errors="replace")
