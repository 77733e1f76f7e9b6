"""Choosing, renaming and merging classes."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path

from roomsight_core.datasets.folder import read_yaml
from roomsight_core.datasets.labels import class_name
from roomsight_core.types.errors import InputError, argument
from roomsight_core.types.ground_truth import GroundTruth

BUILT_IN = Path(__file__).with_name("class_maps")


def _spelling(name: str) -> str:
    return class_name(name).casefold()


class ClassMap:
    """Each class, with the names in the data that stand for it. Other names are left out."""

    def __init__(self, groups: dict[str, list[str]]) -> None:
        self.groups = groups
        self._classes: dict[str, str] = {}
        for name, sources in groups.items():
            for source in sources:
                if self._classes.setdefault(_spelling(source), name) != name:
                    raise InputError(f"{source!r} is given to {self.find(source)!r} and {name!r}")
        # Data that has the new names already, such as a bag made with this map, keeps them.
        self._classes = {_spelling(name): name for name in groups} | self._classes

    def find(self, name: str) -> str | None:
        return self._classes.get(_spelling(name))

    def exhaustive(self, labelled: Collection[str], names: Iterable[str]) -> frozenset[str]:
        """Of the data's `names`, a merged class is fully labelled only if all its parts are."""
        partial = {self.find(name) for name in names if name not in labelled}
        return frozenset(name for name in map(self.find, labelled) if name and name not in partial)

    def apply(self, truth: GroundTruth, names: Iterable[str]) -> GroundTruth:
        rows = [row._replace(name=name) for row in truth if (name := self.find(row.name))]
        return GroundTruth.of(
            rows, None if truth.exhaustive is None else self.exhaustive(truth.exhaustive, names)
        )


def parse_classes(text: str | None) -> ClassMap | None:
    """A built-in map's name, a YAML file, or a list such as `chair,seat=stool+bench`."""
    if text is None:
        return None
    if text in (path.stem for path in BUILT_IN.iterdir()):
        return _read(BUILT_IN / f"{text}.yaml")
    if text.lower().endswith((".yaml", ".yml")):
        return _read(Path(text))
    groups: dict[str, list[str]] = {}
    for entry in filter(str.strip, text.split(",")):
        name, _, sources = (part.strip() for part in entry.partition("="))
        groups.setdefault(name, []).extend(
            source.strip() for source in sources.split("+") if sources
        )
    if not groups or "" in groups:
        raise InputError(
            f"{argument('classes', repr(text))}: give names, as in chair,seat=stool+bench"
        )
    return ClassMap(groups)


def _read(path: Path) -> ClassMap:
    content = read_yaml(path)
    if isinstance(content, list) and all(isinstance(name, str) for name in content):
        content = dict.fromkeys(content, "")
    if not content or not isinstance(content, dict):
        raise InputError(f"{path}: give a list of classes, or each class with a list of names")
    groups = {}
    for name, value in content.items():
        sources = value if isinstance(value, list) else [value]
        if not all(isinstance(source, str) for source in sources):
            raise InputError(f"{path}: {name} must have a name or a list of names")
        groups[name] = [source for source in sources if source]
    return ClassMap(groups)
