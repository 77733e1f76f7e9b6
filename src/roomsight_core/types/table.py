"""Rows of values, as text for a terminal and as HTML for a notebook."""

from __future__ import annotations

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


def _text(value: Any) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def __str__(self) -> str:
        from rich.cells import cell_len

        lines = [list(map(_text, row)) for row in [self.headings, *self.rows]]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

        def padded(cell: str, column: int) -> str:
            gap = " " * (widths[column] - cell_len(cell))
            return gap + cell if column else cell + gap

        return "\n".join("  ".join(map(padded, line, range(len(line)))) for line in lines)

    def html(self) -> str:
        def row(tag: str, cells: Sequence[Any]) -> str:
            text = "".join(f"<{tag}>{html.escape(_text(cell))}</{tag}>" for cell in cells)
            return f"<tr>{text}</tr>"

        body = "".join(row("td", cells) for cells in self.rows)
        return f"<table><thead>{row('th', self.headings)}</thead><tbody>{body}</tbody></table>"
