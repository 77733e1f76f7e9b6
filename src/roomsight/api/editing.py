"""Looking through a dataset, and changing a collected one."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from drone_collector_ros.store import edits, history, review
from drone_collector_ros.store.collection import is_collection
from drone_collector_ros.store.coverage import coverage
from drone_collector_ros.store.review import Listed
from roomsight.api.calls import StrPath, as_path, library_call
from roomsight.api.results import Result
from roomsight.api.segmenting import box_segmenter
from roomsight_core.datasets.labels import class_name
from roomsight_core.datasets.load import load_dataset
from roomsight_core.types.ground_truth import Annotation
from roomsight_core.types.table import Table


class EditResult(Result):
    done: str
    count: int = 0
    """The labels or frames that it changed."""

    def _parts(self) -> Iterator[str | Table]:
        yield self.done


@dataclass(frozen=True, repr=False)
class Catalogue:
    frames: list[Listed]
    """Each has `file`, `size`, `labels`, `split` and `doubt`. Dropped ones first, then by age."""
    coverage: dict[str, list[list[int]]]
    """For each object: its views from near, middle and far, by side."""
    editable: bool
    last_edit: str | None

    def __repr__(self) -> str:
        return f"<Catalogue: {len(self.frames)} frames of {', '.join(self.coverage) or 'nothing'}>"


@library_call
def dataset_catalogue(dataset: StrPath) -> Catalogue:
    """Every frame with its labels. Only a dataset that `label` or `collect` made is editable."""
    root = as_path(dataset)
    if editable := is_collection(root):
        frames = review.dropped(root) + review.samples(root)[::-1]
    else:
        frames = [
            Listed(
                os.path.relpath(each.image, root),
                (each.width, each.height),
                [review.Label(name, box, split) for box, name, _ in each.truth],
                split,
            )
            for split, samples in load_dataset(root).splits.items()
            for each in samples
            if each.usable and not each.rejected
        ]
    return Catalogue(frames, coverage(frames), editable, history.last_edit(root))


@library_call
def dataset_rename(dataset: StrPath, old: str, new: str) -> EditResult:
    """Rename an object, or the labels of a capture. To another object's name, it merges them."""
    count = edits.rename(as_path(dataset), old, new)
    return EditResult(done=f"Renamed {count} labels to {class_name(new)}.", count=count)


@library_call
def dataset_remove(dataset: StrPath, which: str) -> EditResult:
    """Remove an object, or a capture. Frames with no other label go to the dataset's trash."""
    count = edits.remove(as_path(dataset), which)
    return EditResult(done=f"Removed {count} labels.", count=count)


@library_call
def dataset_remove_frames(
    dataset: StrPath, files: Sequence[str], name: str | None = None
) -> EditResult:
    """Remove frames, by their `file` in the catalogue; or with `name`, only its labels in them."""
    count = edits.remove_samples(as_path(dataset), files, name)
    return EditResult(done=f"Removed {f'{name} from ' if name else ''}{count} frames.", count=count)


@library_call
def dataset_relabel(
    dataset: StrPath,
    file: str,
    labels: Sequence[tuple[str, tuple[float, float, float, float]]],
    *,
    device: str = "auto",
) -> EditResult:
    """Replace a frame's labels, each a name and x1, y1, x2, y2. A new box gets a mask."""
    drawn = [Annotation(box, name) for name, box in labels]
    edits.relabel(as_path(dataset), file, drawn, box_segmenter(None, device))
    return EditResult(done="Saved the frame's labels.", count=len(labels))


@library_call
def dataset_undo(dataset: StrPath) -> EditResult:
    """Undo the last edit. Call it again for the one before."""
    return EditResult(done=f"Undone: {history.undo(as_path(dataset))}.")
