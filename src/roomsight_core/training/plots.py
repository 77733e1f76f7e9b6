"""The curves and sample pictures in a model folder."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from roomsight_core.datasets.examples import Example
from roomsight_core.io.drawing import annotate
from roomsight_core.scoring.scores import Scores
from roomsight_core.scoring.threshold import CANDIDATES
from roomsight_core.training.checkpoint import History
from roomsight_core.types.detections import Detections
from roomsight_core.utils.sampling import spread

COLUMNS, ROWS = 4, 3
CELL = (400, 300)  # pixels


def draw_curves(history: History, scores: Scores, threshold: float, path: Path) -> None:
    figure = Figure((12, 3.6), layout="constrained")
    loss, validation, trade = figure.subplots(1, 3)
    for axes, points in ((loss, history.losses), (validation, history.validation)):
        for name in points[0][1] if points else []:
            values = [terms[name] for _, terms in points]
            axes.plot([seconds for seconds, _ in points], values, ".-", markersize=3, label=name)
    loss.set(title="Training loss", xlabel="seconds", yscale="log")
    validation.set(title="Validation while training", xlabel="seconds", ylim=(0, 1.02))
    counts = [scores.counts(candidate).to_json() for candidate in CANDIDATES]
    for name in ("precision", "recall"):
        values = [each[name] if each["tp"] else np.nan for each in counts]
        trade.plot(CANDIDATES, values, label=name)
    trade.axvline(threshold, color="grey", linestyle="--", label=f"threshold {threshold:.2f}")
    trade.set(title="Validation and empty pictures", xlabel="score threshold", ylim=(0, 1.02))
    for axes in (loss, validation, trade):
        axes.grid(alpha=0.3)
        if axes.lines:
            axes.legend()
    figure.savefig(path)


def draw_samples(
    examples: list[Example], found: list[Detections], threshold: float, path: Path
) -> None:
    pairs = spread(list(zip(examples, found, strict=True)), COLUMNS * ROWS)
    sheet = Image.new("RGB", (CELL[0] * COLUMNS, CELL[1] * -(-len(pairs) // COLUMNS)))
    for index, (example, detections) in enumerate(pairs):
        picture = Image.fromarray(
            annotate(example.frame.rgb, detections.above(threshold), example.truth)
        )
        row, column = divmod(index, COLUMNS)
        sheet.paste(ImageOps.pad(picture, CELL), (column * CELL[0], row * CELL[1]))
    sheet.save(path, quality=90)
