"""Pascal VOC XML, in LabelImg's folders or VOCdevkit, and the LabelMe XML of SUN2012."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from roomsight_core.datasets.folder import Folder, check_size, key, read_lines
from roomsight_core.datasets.labels import Label, Reading
from roomsight_core.datasets.split_names import SPLIT_WORDS
from roomsight_core.types.boxes import around_rotated
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.ground_truth import Annotation

SIZE_TAGS = (("size/width", "size/height"), ("imagesize/ncols", "imagesize/nrows"))


def read(folder: Folder, wanted: Collection[str]) -> Reading:
    reading = Reading()
    image_sets = _image_sets(folder)
    unlisted = []
    for path in folder.with_suffix(".xml"):
        listing = next((image_sets[home] for home in path.parents if home in image_sets), None)
        if listing is not None and key(path.stem) not in listing:
            unlisted.append(path)
            continue
        split = listing[key(path.stem)] if listing else folder.split_of(path)
        if split and split not in wanted:
            continue
        label = Label(path, None, path.stem, "train", own_file=True)
        try:
            # The file's own name comes first: the one inside goes stale when people rename both.
            label.image = folder.image_beside(path)
            check_size(path)
            root = ElementTree.parse(path).getroot()
            if root is None or root.tag != "annotation":
                continue
            label.image_name = _text(root, "filename") or path.stem
            label.image = label.image or folder.image_at(label.image_name, path, split)
            _read_objects(root, label)
        except InputError as error:
            label.faults.append(str(error))
        except DefusedXmlException:
            label.faults.append(f"{path}: it defines XML entities, which could exhaust memory")
        except (ParseError, ValueError, LookupError, OSError) as error:
            label.faults.append(f"{path}: not valid VOC XML: {cause(error)}")
        label.split = split or folder.split_of(label.image) or "train"
        reading.labels.append(label)
    if unlisted:
        reading.problems.append(
            f"{unlisted[0]} and {len(unlisted) - 1} more: in no list of ImageSets/Main; left out"
        )
    reading.classes = sorted({name for label in reading.labels for _, name, _ in label.rows})
    return reading


def _image_sets(folder: Folder) -> dict[Path, dict[str, str]]:
    """For each devkit, the split of each listed name."""
    lists = [
        path
        for path in folder.with_suffix(".txt")
        if key(path.parent.parent.name) == "imagesets" and key(path.parent.name) == "main"
    ]
    sets: dict[Path, dict[str, str]] = {}
    # Later lists win: `val` over `trainval`, and `test` over all. CVAT's only list is `default`.
    for stem, split in {"default": "train", **SPLIT_WORDS}.items():
        for path in lists:
            if key(path.stem) == stem:
                names = (key(line.rpartition("/")[2]) for line in read_lines(path))
                sets.setdefault(path.parents[2], {}).update(dict.fromkeys(names, split))
    return sets


def _text(element: Element, tag: str) -> str:
    return (element.findtext(tag) or "").strip()


def _number(element: Element, tag: str) -> float:
    try:
        return float(_text(element, tag).replace(",", "."))
    except ValueError:
        raise ValueError(f"<{tag}> is {_text(element, tag)!r}, not a number") from None


def _read_objects(root: Element, label: Label) -> None:
    for tags in SIZE_TAGS:
        if all(_text(root, tag) for tag in tags):
            width, height = (_number(root, tag) for tag in tags)
            if 1 <= width < 1e6 and 1 <= height < 1e6:
                label.size = int(width), int(height)
    for entry in root.findall("object"):
        if _text(entry, "deleted") != "1":
            difficult = _text(entry, "difficult").lower() in ("1", "true")
            label.rows.append(Annotation(_box(entry), _text(entry, "name"), difficult))


def _box(entry: Element) -> list[float]:
    points = entry.findall("polygon/pt")
    if points and entry.find("bndbox") is None:
        xs, ys = ([_number(point, tag) for point in points] for tag in "xy")
        return [min(xs), min(ys), max(xs), max(ys)]
    home = "bndbox" if entry.find("segm/box") is None else "segm/box"
    box = [_number(entry, f"{home}/{tag}") for tag in ("xmin", "ymin", "xmax", "ymax")]
    rotation = entry.find("attributes/attribute[name='rotation']")  # CVAT's
    return box if rotation is None else around_rotated(box, _number(rotation, "value"))
