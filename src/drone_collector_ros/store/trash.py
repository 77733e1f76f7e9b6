"""Where rejected and removed samples go, until the user deletes the folder."""

from __future__ import annotations

import glob
import json
from pathlib import Path

from drone_collector_ros.store.coco_file import Fields
from drone_collector_ros.store.transaction import TRASH, Transaction
from roomsight_core.datasets.collected import IMAGES, PICTURE_NAME, depth_file
from roomsight_core.io.atomic import unused


def pictures_of(image: Fields) -> list[str]:
    """The files that we wrote for an image's entry, going by its name."""
    file = image["file_name"]
    return [file, depth_file(file)] if PICTURE_NAME.fullmatch(Path(file).name) else []


def identical(first: Path, second: Path) -> bool:
    return first.is_file() and second.is_file() and first.read_bytes() == second.read_bytes()


def discard(
    changes: Transaction, image: Fields, reason: str, labels: object, kept: Fields | None = None
) -> None:
    """Move an image's files to the trash, beside a record of why and of its labels.

    A picture is there once: not if it is a copy of `kept`, or of one in the trash already.
    """
    root, files = changes.root, pictures_of(image)
    if not files or not (root / files[0]).exists():
        return
    copies = [root / kept["file_name"]] if kept else copies_in_trash(root, files[0])
    if any(identical(root / files[0], copy) for copy in copies):
        for file in files:
            changes.delete(file)
        return
    place = root / TRASH / Path(files[0]).relative_to(IMAGES)
    name = (unused(place) if place.exists() else place).relative_to(root)
    changes.trashed[files[0]] = str(name)
    for file, target in zip(files, [str(name), depth_file(str(name))], strict=True):
        changes.move(file, target)
    record = {"reason": reason, "image": image, "labels": labels}
    changes.write(str(name.with_suffix(".json")), json.dumps(record).encode())


def copies_in_trash(root: Path, file: str) -> list[Path]:
    """Where the same frame would be, from any capture of its recording."""
    folder = Path(file).parent.name
    ending = Path(file).name.removeprefix(folder)
    homes = (root / TRASH).glob(f"{glob.escape(folder.partition('-')[0])}*")
    return [home / f"{home.name}{ending}" for home in homes]


def take_back(changes: Transaction, file: str, content: bytes) -> None:
    """A picture that is in the dataset again, as `file`, need not be in the trash too."""
    for copy in copies_in_trash(changes.root, file):
        if copy.is_file() and copy.read_bytes() == content:
            name = copy.relative_to(changes.root)
            for each in (str(name), depth_file(str(name)), str(name.with_suffix(".json"))):
                changes.delete(each)


def restore(changes: Transaction, file: str, place: str | None) -> bool:
    """Bring a picture back as `file`, from `place` or any copy. Returns whether it could."""
    root = changes.root
    if (root / file).exists():
        return True
    copies = [root / (place or file), *copies_in_trash(root, file)]
    if not (found := next((each for each in copies if each.is_file()), None)):
        return False
    name = found.relative_to(root)
    changes.move(str(name), file)
    changes.move(depth_file(str(name)), depth_file(file))
    changes.delete(str(name.with_suffix(".json")))
    return True
