"""A YOLO dataset's class names and splits: `data.yaml`, or Darknet's `.names` and lists."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roomsight_core.datasets.folder import Folder, key, read_lines, read_yaml, written_parts
from roomsight_core.datasets.split_names import SPLIT_WORDS
from roomsight_core.types.errors import InputError

NAME_FILES = ("classes.txt", "labels.txt", "_darknet.labels")


@dataclass
class YoloConfig:
    names: dict[int, str] = field(default_factory=dict)
    has_keypoints: bool = False
    splits: dict[Path, str] = field(default_factory=dict)
    """The split of each listed image or folder."""
    problems: list[str] = field(default_factory=list)

    def split_of(self, image: Path | None) -> str | None:
        places = [image, *image.parents] if image and self.splits else []
        return next((self.splits[place] for place in places if place in self.splits), None)


def read_config(folder: Folder) -> YoloConfig:
    config = YoloConfig()
    names: dict[Path, dict[int, str]] = {}
    entries: list[tuple[str, str, Path]] = []
    for path in folder.with_suffix(".yaml", ".yml"):
        content = read_yaml(path)
        if isinstance(content, dict) and "names" in content:
            names[path] = _names(content["names"], path)
            config.has_keypoints = "kpt_shape" in content
            for word, value in content.items():
                places = value if isinstance(value, list) else [value]
                entries += [(word, place, path) for place in places if isinstance(place, str)]
    for path in folder.with_suffix(".data"):
        settings = (line.partition("=") for line in read_lines(path))
        entries += [(word.strip(), place, path) for word, _, place in settings]
    if not entries:
        entries = [(key(path.stem), path.name, path) for path in folder.with_suffix(".txt")]
    names = names or {
        path: dict(enumerate(read_lines(path)))
        for path in folder.files
        if path.suffix == ".names" or key(path.name) in NAME_FILES
    }
    if names:
        first, config.names = next(iter(names.items()))
        for path, other in names.items():
            if other != config.names:
                raise InputError(f"{first} and {path} name the classes differently; keep one")
    # A place listed twice keeps its first split: `val: images/train` is still trained on.
    for word, split in SPLIT_WORDS.items():
        for _, place, source in (entry for entry in entries if entry[0] == word):
            for found in _listed(place, source, folder, config.problems):
                config.splits.setdefault(found, split)
    return config


def _names(content: Any, path: Path) -> dict[int, str]:
    try:
        pairs = enumerate(content) if isinstance(content, list) else content.items()
        return dict(sorted((int(index), name.strip()) for index, name in pairs))
    except (AttributeError, ValueError) as error:
        raise InputError(f"{path}: `names` must be a list, or map numbers to names") from error


def _listed(place: str, source: Path, folder: Folder, problems: list[str]) -> list[Path]:
    """The folder that `place` names, or the images in the list file that it names."""
    parts = written_parts(place)
    is_list = place.strip().lower().endswith(".txt")
    if is_list:
        candidates = set(folder.with_suffix(".txt"))
    else:
        homes = {image.parent for image in folder.images}
        candidates = {above for home in homes for above in [home, *home.parents]}
        candidates -= set(folder.root.parents)
    for start in range(len(parts)):
        tail = parts[start:]
        found = [path for path in candidates if list(map(key, path.parts[-len(tail) :])) == tail]
        if len(found) == 1 and not is_list:
            return found
        if len(found) == 1:
            images = [folder.image_at(line, found[0]) for line in read_lines(found[0])]
            return [image for image in images if image]
    if parts:
        problems.append(f"{source}: {place.strip()} matches no single place in the dataset")
    return []
