"""`bag make`: a dataset or a video as a bag."""

from __future__ import annotations

from pathlib import Path

from roomsight.evaluation import choose_samples
from roomsight_core.datasets.class_map import parse_classes
from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.sources import read_frames, sample_frame
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import progress, warn
from roomsight_core.utils.parallel import parallel_map


def make_bag(
    source: Path, out: Path, split: str | None, classes: str | None, fps: float, compressed: bool
) -> int:
    if not source.is_dir() and source.suffix != ".mat":
        if split or classes:
            raise InputError(f"{source}: only a dataset has splits and classes")
        return write_bag(progress(read_frames(source), "Writing"), out, fps, compressed)
    dataset = load_dataset(source, class_map=parse_classes(classes))
    warn(dataset.problems)
    _, samples = choose_samples(dataset, split)
    return write_bag(parallel_map(sample_frame, progress(samples, "Writing")), out, fps, compressed)
