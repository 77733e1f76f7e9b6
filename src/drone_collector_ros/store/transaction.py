"""Changes to several of a dataset's files that take effect together, whenever a kill comes."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from roomsight_core.io.atomic import staged, unused
from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import logger

COMMIT, MOVES = ".commit", "moves.json"
TRASH = ".trash"
"""Hidden, so that no reader of datasets takes its pictures for samples."""


class Transaction:
    """Paths are from the dataset's root. Its user holds the dataset's lock.

    Everything is first written to one folder, which appears at once. Its steps are then carried
    out, and can be repeated, so whoever next takes the lock finishes them after a kill.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._contents: dict[str, bytes] = {}
        self._moves: dict[str, str | None] = {}
        self.trashed: dict[str, str] = {}
        """Where in the trash each picture goes."""

    @property
    def files(self) -> list[str]:
        """Those that will be written, moved or deleted."""
        return [*self._contents, *self._moves]

    def write(self, file: str, content: bytes) -> None:
        self._contents[file] = content

    def move(self, file: str, to: str) -> None:
        self._moves[file] = to

    def delete(self, file: str) -> None:
        """Only for our own records, and for a picture of which an identical copy is kept."""
        self._moves[file] = None

    def commit(self) -> None:
        if not self._contents and not self._moves:
            return
        with staged(self.root / COMMIT) as folder:
            folder.mkdir()
            for number, content in enumerate(self._contents.values()):
                (folder / str(number)).write_bytes(content)
            written = [(f"{COMMIT}/{number}", file) for number, file in enumerate(self._contents)]
            (folder / MOVES).write_text(json.dumps([*written, *self._moves.items()]))
        finish_commit(self.root)


def finish_commit(root: Path) -> None:
    folder = root / COMMIT
    if not folder.exists():
        return
    if (folder / MOVES).exists():
        decided = (folder / MOVES).stat().st_mtime_ns
        for source, target in json.loads((folder / MOVES).read_text()):
            if not all(_is_inside(each) for each in (source, target) if each):
                raise InputError(
                    f"{folder / MOVES}: names a file outside the dataset; delete {folder}"
                )
            _carry_out(root / source, root / target if target else None, decided, root)
        (folder / MOVES).unlink()
    folder.rmdir()


def _is_inside(file: str) -> bool:
    return not Path(file).is_absolute() and ".." not in Path(file).parts


def _carry_out(source: Path, target: Path | None, decided: int, root: Path) -> None:
    if not source.exists():
        return
    if not target:
        source.unlink()
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists() and target.stat().st_mtime_ns > decided:
        (root / TRASH).mkdir(exist_ok=True)
        kept = shutil.copyfile(target, unused(root / TRASH / target.name))
        logger.warning(
            f"{target} was edited after a command was interrupted; that version is now {kept}"
        )
    shutil.move(source, target.resolve())
