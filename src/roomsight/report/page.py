"""The replay report: one HTML file that loads nothing."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import jinja2

from roomsight.report.runs import Run
from roomsight_core.io.atomic import staged
from roomsight_core.io.bags.reading import Bag
from roomsight_core.io.drawing import annotate
from roomsight_core.io.images import encode_jpeg, shrunk
from roomsight_core.messages.images import to_rgb
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError
from roomsight_core.utils.sampling import spread

OUR_TITLE, HEAD_BYTES = b"<title>Replay of ", 512
SAMPLE_FRAMES = 6
SAMPLE_SIDE = 640  # pixels


def check_report_path(path: Path) -> None:
    """Only an earlier report is replaced."""
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"{path}: the report must be an .html file")
    if path.exists():
        with path.open("rb") as file:
            if OUR_TITLE not in file.read(HEAD_BYTES):
                raise InputError(
                    f"{path}: already exists, and is not a replay report; choose another name"
                )


def write_report(runs: list[Run], bag: Bag, expect: str | None, path: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    models = [run.figures for run in runs]
    page = environment.get_template("report.html").render(
        bag=bag,
        models=models,
        expect=expect,
        classes=sorted({name for model in models for name in model.get("classes", {})}),
        samples=list(_samples(runs, bag)),
    )
    with staged(path, partial(check_report_path, path)) as fresh:
        fresh.write_text(page, encoding="utf-8", errors="replace")


def _samples(runs: list[Run], bag: Bag) -> Iterator[tuple[int, list[tuple[str, bool]]]]:
    """For evenly spaced frames, each model's picture and whether it answered."""
    wanted, truth = spread(range(bag.count), SAMPLE_FRAMES), bag.truth() or {}
    for index, record in zip(range(wanted[-1] + 1), bag.records(), strict=False):
        if index not in wanted:
            continue
        try:
            rgb = to_rgb(record.message)
        except InputError:
            continue  # Replay has already warned of it.
        pictures = []
        for run in runs:
            frame = run.playback.frames[index]
            found = (frame.found or Detections()).above(run.figures["threshold"])
            picture = shrunk(annotate(rgb, found, truth.get(frame.bag_stamp)), SAMPLE_SIDE)
            text = base64.b64encode(encode_jpeg(picture, 85)).decode()
            pictures.append((text, frame.found is not None))
        yield index, pictures
