"""`dataset_info`: what a dataset holds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from roomsight.api.calls import Classes, StrPath, as_class_map, as_path, library_call
from roomsight.api.results import Record, Result
from roomsight_core.datasets.load import load_dataset
from roomsight_core.types.table import Table
from roomsight_core.utils.logs import warn


class SplitInfo(Record):
    images: int
    usable_images: int
    with_depth: int
    boxes: int
    classes: dict[str, int]
    """The boxes of each."""


class DatasetInfo(Result):
    formats: list[str]
    classes: list[str]
    splits: dict[str, SplitInfo]
    problems: list[str]

    def _parts(self) -> Iterator[str | Table]:
        yield f"{', '.join(self.formats)}; {len(self.problems)} problems"
        splits = self.splits.values()
        rows = [
            [key, *(getattr(split, key) for split in splits)]
            for key in ("images", "usable_images", "with_depth", "boxes")
        ]
        rows += [[f"  {name}", *(split.classes[name] for split in splits)] for name in self.classes]
        yield Table(["", *self.splits], rows)


@library_call
def dataset_info(dataset: StrPath, *, classes: Classes | None = None) -> DatasetInfo:
    """Count a dataset's images and boxes, and name every problem."""
    loaded = load_dataset(as_path(dataset), class_map=as_class_map(classes))
    warn(loaded.problems)
    splits = {}
    for split, samples in loaded.splits.items():
        counts = Counter(name for sample in samples for name in sample.truth.names)
        splits[split] = SplitInfo(
            images=len(samples),
            usable_images=sum(sample.usable for sample in samples),
            with_depth=sum(sample.depth is not None for sample in samples),
            boxes=counts.total(),
            classes={name: counts[name] for name in loaded.classes},
        )
    return DatasetInfo(
        formats=loaded.formats, classes=loaded.classes, splits=splits, problems=loaded.problems
    )
