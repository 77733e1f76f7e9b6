"""`bag make`: a dataset or a video as a bag."""

from __future__ import annotations

from collections.abc import Iterator

from roomsight.api.calls import Classes, StrPath, as_class_map, as_path, library_call
from roomsight.api.evaluation import choose_samples
from roomsight.api.results import Result
from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.sources import read_frames, sample_frame
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.types.errors import InputError
from roomsight_core.types.table import Table
from roomsight_core.utils.logs import progress, warn
from roomsight_core.utils.parallel import parallel_map


class BagResult(Result):
    bag: str
    frames: int

    def _parts(self) -> Iterator[str | Table]:
        yield f"Wrote {self.frames} frames to {self.bag}."


@library_call
def make_bag(
    source: StrPath,
    out: StrPath,
    *,
    split: str | None = None,
    classes: Classes | None = None,
    fps: float = 30,
    compressed: bool = False,
) -> BagResult:
    """Write a dataset's split, with its true boxes, or a video, as an mcap bag."""
    path, bag = as_path(source), as_path(out)
    if path.is_dir() or path.suffix == ".mat":
        dataset = load_dataset(path, class_map=as_class_map(classes))
        warn(dataset.problems)
        frames = parallel_map(sample_frame, progress(choose_samples(dataset, split)[1], "Writing"))
    elif split or classes:
        raise InputError(f"{path}: only a dataset has splits and classes")
    else:
        frames = progress(read_frames(path), "Writing")
    return BagResult(bag=str(bag), frames=write_bag(frames, bag, fps, compressed))
