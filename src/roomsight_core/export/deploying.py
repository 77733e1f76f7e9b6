"""From a trained network to its graphs, the choice between them, and its threshold."""

from __future__ import annotations

import time
import timeit
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from roomsight_core.datasets.examples import Example
from roomsight_core.export.graphs import export, quantize
from roomsight_core.inference.graph_model import GRAPH_FILES, GraphCard, detect
from roomsight_core.inference.runtimes import OpenVino, Runtime
from roomsight_core.scoring.scores import SCORE_FLOOR, Scores, score
from roomsight_core.types.detections import Detections
from roomsight_core.utils.logs import logger
from roomsight_core.utils.sampling import spread

MAX_INT8_LOSS = 0.01  # of mAP50
MAX_ATTEMPTS, LAST_ATTEMPT_SECONDS = 3, 35.0  # at calibration
CALIBRATION_IMAGES = 48
# A large network gets fewer pictures, so that finishing stays short: as many as the float
# graph runs in these times, but never fewer than this.
CALIBRATION_SECONDS, SCORING_SECONDS, MIN_PICTURES = 0.5, 15.0, 8
MAX_SCORED = 300  # of validation images, and of pictures with no object


@dataclass(frozen=True)
class Deployed:
    """The chosen graph, and how it did on the validation images that were used."""

    graph: Literal["float", "int8"]
    validation: list[Example]
    found: list[Detections]
    scores: Scores
    scores_with_empty: Scores
    """Also counting false detections in pictures with no object."""
    map50_by_graph: dict[str, float]


def detect_all(runtime: Runtime, card: GraphCard, examples: list[Example]) -> list[Detections]:
    return [detect(runtime, card, example.frame, SCORE_FLOOR) for example in examples]


def deploy(
    folder: Path,
    card: GraphCard,
    network: torch.nn.Module,
    quantized: tuple[str, ...],
    calibration: list[Example],
    validation: list[Example],
    empty: list[Example],
) -> Deployed:
    """Write both graphs into `folder`. `empty` are unseen pictures with no object."""
    start = time.monotonic()
    paths = {name: folder / file for name, file in GRAPH_FILES.items()}
    first = card.input_size.inputs(validation[0].frame)
    export(network, first, paths["float"])
    runtimes = {"float": OpenVino(paths["float"], torch.get_num_threads())}
    rate = 1 / min(timeit.repeat(lambda: runtimes["float"](first), number=1, repeat=2))
    count = min(MAX_SCORED, max(MIN_PICTURES, int(rate * SCORING_SECONDS)))
    validation, empty = spread(validation, count), spread(empty, count)
    truths = [example.truth for example in validation]
    found = {"float": detect_all(runtimes["float"], card, validation)}
    scores = {"float": score(truths, found["float"])}

    count = min(CALIBRATION_IMAGES, max(MIN_PICTURES, int(rate * CALIBRATION_SECONDS)))
    # What quantising costs varies with the calibration pictures, so a poor draw gets another try.
    for attempt in range(MAX_ATTEMPTS):
        chosen = np.random.default_rng(attempt).permutation(len(calibration))[:count]
        inputs = [card.input_size.inputs(calibration[index].frame) for index in chosen]
        quantize(paths["float"], inputs, quantized, paths["int8"])
        runtimes["int8"] = OpenVino(paths["int8"], torch.get_num_threads())
        found["int8"] = detect_all(runtimes["int8"], card, validation)
        scores["int8"] = score(truths, found["int8"])
        map50 = {name: each.averages()["map50"] or 0.0 for name, each in scores.items()}
        cost = map50["float"] - map50["int8"]
        if cost <= MAX_INT8_LOSS or time.monotonic() - start > LAST_ATTEMPT_SECONDS:
            break
    graph: Literal["float", "int8"] = "float" if cost > MAX_INT8_LOSS else "int8"
    if graph == "float":
        logger.info(
            f"Quantising cost {100 * cost:.1f} points of mAP50, so the model uses the float graph."
        )
    alarms = detect_all(runtimes[graph], card, empty)
    with_empty = score(truths + [one.truth for one in empty], found[graph] + alarms)
    return Deployed(graph, validation, found[graph], scores[graph], with_empty, map50)
