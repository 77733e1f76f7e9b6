"""A dataset's folder: its files, their splits, and paths that were written on another machine."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote

import yaml
from natsort import natsorted

from roomsight_core.datasets.split_names import SplitNames
from roomsight_core.io.images import IMAGE_SUFFIXES
from roomsight_core.types.errors import InputError, cause

DEPTH_FOLDER = re.compile(r"(^|[^a-z])depth(s|_?maps|_?images)?($|[^a-z])")
DEPTH_ENDING = re.compile(r"[-_.]depth$")
COLOUR_ENDING = re.compile(r"[-_.](rgb|colou?r)$")
Index = dict[str, list[tuple[Path, list[str]]]]
MAX_FILES = 1_000_000
MAX_MEGABYTES = {".xml": 4, ".yaml": 1, ".yml": 1, ".json": 1000}


def key(name: str) -> str:
    """Windows ignores case, macOS decomposes accents, and web tools percent-encode them."""
    return unicodedata.normalize("NFC", unquote(name)).casefold()


def written_parts(text: str) -> list[str]:
    """The parts of a path, whichever slashes it has."""
    return [key(part) for part in PureWindowsPath(text.strip().strip('"')).parts if part != ".."]


def check_size(path: Path) -> None:
    most = MAX_MEGABYTES.get(path.suffix.lower(), 100)
    if path.stat().st_size > most * 10**6:
        raise InputError(f"{path}: over the limit of {most:,} MB for such a file")


def read_text(path: Path) -> str:
    try:
        check_size(path)
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"{path}: {cause(error)}") from error


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


def read_yaml(path: Path) -> Any:
    try:
        # The base loader leaves every value as text: a class called `no` or `007` keeps its name.
        return yaml.load(read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {cause(error)}") from error


def list_files(root: Path) -> list[Path]:
    """Every visible file below `root`, in natural order. Links are followed, but not in circles."""
    files: list[Path] = []
    for here, folders, names in os.walk(root, followlinks=True):
        above = {folder.resolve() for folder in [Path(here), *Path(here).parents]}
        folders[:] = [
            name
            for name in folders
            if not name.startswith((".", "__MACOSX")) and Path(here, name).resolve() not in above
        ]
        files += [Path(here, name) for name in names if not name.startswith(".")]
        if len(files) > MAX_FILES:
            raise InputError(f"{root}: over the limit of {MAX_FILES:,} files")
    return natsorted(files, key=str)


def _shared_run(first: Iterable[str], second: Iterable[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


class Folder:
    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            reason = "give the dataset's folder, not a file" if root.exists() else "no such folder"
            raise InputError(f"{root}: {reason}")
        self.root = root
        self.files = list_files(root)
        homes = {path.parent for path in self.files}
        self.split_named = SplitNames(
            [
                *(part for home in homes for part in self._parts(home)),
                *(key(path.stem) for path in self.with_suffix(".json")),
            ]
        )
        pictures = self.with_suffix(*IMAGE_SUFFIXES)
        self._by_stem: Index = defaultdict(list)
        self._depth_by_stem: Index = defaultdict(list)
        colour_stems = {path: self._colour_stem(path) for path in pictures}
        stems = {key(path.stem) for path in pictures if colour_stems[path] is None}
        stems |= {COLOUR_ENDING.sub("", stem) for stem in stems}
        self.images = [path for path in pictures if colour_stems[path] not in stems]
        for path in pictures:
            entry = path, self._parts(path)
            if (stem := colour_stems[path]) in stems:
                self._depth_by_stem[stem].append(entry)
            else:
                self._by_stem[key(path.stem)].append(entry)

    def _colour_stem(self, path: Path) -> str | None:
        """The name that its colour picture would have, if `path` is named or placed like depth."""
        stem, renamed = DEPTH_ENDING.subn("", key(path.stem))
        placed = any(DEPTH_FOLDER.search(name) for name in self._parts(path)[-3:-1])
        return stem if path.suffix.lower() == ".png" and (renamed or placed) else None

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def _parts(self, path: Path) -> list[str]:
        return [key(part) for part in path.parts[len(self.root.parts) :]]

    def split_of(self, *paths: Path | None) -> str | None:
        """The split that the folders of the first such path name."""
        named = (self.split_named(self._parts(path)[:-1]) for path in paths if path)
        return next(filter(None, named), None)

    def has_image(self, stem: str) -> bool:
        return key(stem) in self._by_stem

    def image_beside(self, label: Path) -> Path | None:
        """The image that has a label file's own name."""
        return self._best(self._by_stem.get(key(label.stem), []), [], label, self.split_of(label))

    def image_at(self, written: str, source: Path, split: str | None = None) -> Path | None:
        """The image that `source` means by a path that may be from another machine."""
        parts = written_parts(written) or [""]
        stem, suffix = os.path.splitext(parts[-1])
        namesakes = self._by_stem.get(stem if suffix in IMAGE_SUFFIXES else parts[-1], [])
        return self._best(namesakes, parts, source, split)

    def depth_at(self, written: str, source: Path, split: str | None) -> Path:
        parts = written_parts(written)
        stem = os.path.splitext(parts[-1])[0]
        namesakes = self._depth_by_stem.get(DEPTH_ENDING.sub("", stem)) or self._by_stem.get(
            stem, []
        )
        found = self._best(
            [one for one in namesakes if one[1][-1] == parts[-1]], parts, source, split
        )
        if not found:
            raise InputError(f"{source}: its depth image {written} is missing")
        return found

    def depth_beside(self, image: Path) -> Path | None:
        stem = key(image.stem)
        namesakes = self._depth_by_stem.get(stem) or self._depth_by_stem.get(
            COLOUR_ENDING.sub("", stem)
        )
        return self._best(namesakes, [], image, self.split_of(image)) if namesakes else None

    def _best(
        self,
        namesakes: list[tuple[Path, list[str]]],
        written: list[str],
        source: Path,
        split: str | None,
    ) -> Path | None:
        near = self._parts(source)[:-1]

        def rank(image: Path, parts: list[str]) -> tuple[int, ...]:
            folders = parts[:-1]
            return (
                _shared_run(reversed(folders), reversed(written[:-1])),
                self.split_named(folders) == split,
                _shared_run(folders, near),
                len(set(folders) & set(near)),
                folders == near,
                parts[-1:] == written[-1:],
                not {"images", "jpegimages", "rgb"}.isdisjoint(folders),
                image.stem == source.stem,
            )

        # A namesake in another split is another picture, unless the path says to look there.
        ranked = sorted(
            (rank(image, parts), image)
            for image, parts in namesakes
            if not split
            or self.split_named(parts[:-1]) in (None, split)
            or parts[-2:] == written[-2:]
        )
        if len(ranked) > 1 and ranked[-1][0] == ranked[-2][0]:
            raise InputError(f"{source}: could mean {ranked[-2][1]} or {ranked[-1][1]}")
        return ranked[-1][1] if ranked else None
