"""The replay report: a verdict on each model, when it went wrong, and its worst frames."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from roomsight.report.mistakes import Mistakes, label_mistakes, mistakes
from roomsight.report.pages import Page
from roomsight.report.runs import Run
from roomsight_core.io.bags.playback import Sent
from roomsight_core.io.bags.reading import Bag
from roomsight_core.io.drawing import draw_box
from roomsight_core.io.images import encode_jpeg, shrunk
from roomsight_core.messages.images import to_rgb
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError
from roomsight_core.types.ground_truth import GroundTruth
from roomsight_core.utils.sampling import spread

REPORT = Page("report.html", "Replay of ", "a replay report")
KEEPS_UP = 0.98  # of the frames, answered within one frame's time
TIMELINE_BINS = 200
SHOWN_FRAMES, SHOWN_SIDE = 6, 960  # for each model; pixels
APART = 0.04  # of the bag, between two of the worst frames: neighbours show the same mistake
RIGHT, FALSE, MISSED = (110, 220, 150), (255, 110, 100), (255, 200, 60)


class Shown(NamedTuple):
    number: int
    jpeg: bytes
    caption: str


def write_report(runs: list[Run], bag: Bag, expect: str | None, path: Path) -> None:
    sections = []
    for run in runs:
        judged = [_mistakes(run, frame, expect) for frame in run.playback.frames]
        sections.append(
            {
                **run.figures,
                **_verdict(run),
                "timeline": _timeline(run, judged),
                "has_mistakes": any(each and each.total for each in judged),
                "frames": [*_frames(run, bag, judged)],
            }
        )
    classes = sorted({name for run in runs for name in run.figures.get("classes", {})})
    REPORT.write(
        path,
        bag=bag,
        models=sections,
        expect=expect,
        classes=classes,
        bins=len(sections[0]["timeline"]),
    )


def _verdict(run: Run) -> dict[str, Any]:
    frames, fps = run.playback.frames, run.figures["fps"]
    budget = 1 / fps if fps else math.inf
    in_time = sum(each.latency is not None and each.latency <= budget for each in frames)
    return {
        "budget_ms": 1000 * budget if fps else None,
        "in_time": in_time,
        "keeps_up": in_time >= KEEPS_UP * len(frames),
    }


def _mistakes(run: Run, frame: Sent, expect: str | None) -> Mistakes | None:
    """None for a frame that was dropped, or that nothing is known of."""
    if frame.found is None:
        return None
    found = frame.found.above(run.figures["threshold"])
    if expect:
        return label_mistakes(expect, found)
    return mistakes(truth, found) if (truth := (run.truth or {}).get(frame.bag_stamp)) else None


def _timeline(run: Run, judged: list[Mistakes | None]) -> list[tuple[int, list[float]]]:
    """Each stretch's first frame, and its shares of frames with a miss, a false box, a drop."""
    marks = np.array(
        [
            [bool(each and each.missed.names), bool(each and each.false), frame.found is None]
            for each, frame in zip(judged, run.playback.frames, strict=True)
        ]
    )
    stretches = np.array_split(np.arange(len(marks)), min(TIMELINE_BINS, len(marks)))
    return [(int(rows[0]), marks[rows].mean(0).round(2).tolist()) for rows in stretches]


def _frames(run: Run, bag: Bag, judged: list[Mistakes | None]) -> Iterator[Shown]:
    """The worst, worst first. With no mistake, evenly spaced ones."""
    frames, chosen = run.playback.frames, dict[int, int]()
    counts = [each.total if each else 0 for each in judged]
    worst = [row for row in np.argsort(np.negative(counts), kind="stable").tolist() if counts[row]]
    for row in worst or spread(range(bag.count), SHOWN_FRAMES):
        if len(chosen) < SHOWN_FRAMES and all(
            abs(frames[row].index - other) > APART * bag.count for other in chosen
        ):
            chosen[frames[row].index] = row
    records = {
        index: record
        for index, record in enumerate(islice(bag.records(), max(chosen) + 1))
        if index in chosen
    }
    for index, row in chosen.items():
        with suppress(InputError):  # Replay has already warned of a frame that cannot be decoded.
            found = (frames[row].found or Detections()).above(run.figures["threshold"])
            picture, caption = _marked(
                to_rgb(records[index].message),
                judged[row] or Mistakes(GroundTruth(), Detections(), found),
            )
            yield Shown(
                index, encode_jpeg(picture, 85), "dropped" if frames[row].found is None else caption
            )


def _marked(rgb: np.ndarray, judged: Mistakes) -> tuple[np.ndarray, str]:
    picture = shrunk(rgb, SHOWN_SIDE).copy()
    marks = [(box, RIGHT, f"{name} {score:.2f}") for box, score, name in judged.right]
    marks += [(box, FALSE, f"false {name} {score:.2f}") for box, score, name in judged.false]
    marks += [(box, MISSED, f"missed {name}") for box, name, _ in judged.missed]
    for box, colour, caption in marks:
        draw_box(
            picture,
            [side * len(picture) / len(rgb) for side in box],
            colour,
            caption,
            below=colour == MISSED,
        )
    return picture, "; ".join(caption for _, colour, caption in marks if colour != RIGHT)
