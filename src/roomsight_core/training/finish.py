"""From a trained network to a model folder."""

from __future__ import annotations

import shutil
import time
import timeit
from pathlib import Path

import numpy as np
import torch

from roomsight_core.datasets.examples import Example, TrainingData
from roomsight_core.export.graphs import export, quantize
from roomsight_core.inference.card import GRAPH_FILES, WEIGHTS_FILE, Card
from roomsight_core.inference.detector import detect
from roomsight_core.inference.runtimes import OpenVino, Runtime
from roomsight_core.scoring.scores import SCORE_FLOOR, score
from roomsight_core.scoring.threshold import choose_threshold
from roomsight_core.training.checkpoint import History, save_tensors
from roomsight_core.training.job import CURVES_FILE, SAMPLES_FILE
from roomsight_core.training.plots import draw_curves, draw_samples
from roomsight_core.training.recipe import Recipe
from roomsight_core.types.detections import Detections
from roomsight_core.utils.logs import say
from roomsight_core.utils.sampling import spread

MAX_INT8_LOSS = 0.01  # of mAP50
MAX_ATTEMPTS, LAST_ATTEMPT_SECONDS = 3, 35.0
MAX_SAME_CAPTURE_THRESHOLD = 0.5  # elsewhere, objects score lower than in their own capture
CALIBRATION_IMAGES = 48
# A large network gets fewer pictures, so that finishing stays short: as many as the float
# graph runs in these times, but never fewer than this.
CALIBRATION_SECONDS, SCORING_SECONDS, MIN_PICTURES = 0.5, 15.0, 8
MAX_SCORED = 300  # of validation images, and of pictures with no object


def detect_all(runtime: Runtime, card: Card, examples: list[Example]) -> list[Detections]:
    return [detect(runtime, card, example.frame, SCORE_FLOOR) for example in examples]


def write_model(
    folder: Path,
    card: Card,
    recipe: Recipe,
    history: History,
    data: TrainingData,
    validation: list[Example],
    empty: list[Example],
) -> None:
    """Export and quantise, then fill in `card`'s graph, threshold and scores.

    `empty` are pictures with no object that training has not seen.
    """
    start = time.monotonic()
    folder.mkdir()
    paths = {name: folder / file for name, file in GRAPH_FILES.items()}
    network, first = recipe.network.cpu(), card.input_size.inputs(validation[0].frame)
    save_tensors(network.state_dict(), folder / WEIGHTS_FILE)
    export(network, first, paths["float"])
    shutil.copymode(paths["float"], folder / WEIGHTS_FILE)  # safetensors writes for the owner only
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
        chosen = np.random.default_rng(attempt).permutation(len(data.examples))[:count]
        calibration = [card.input_size.inputs(data.examples[index].frame) for index in chosen]
        quantize(paths["float"], calibration, recipe.quantized, paths["int8"])
        runtimes["int8"] = OpenVino(paths["int8"], torch.get_num_threads())
        found["int8"] = detect_all(runtimes["int8"], card, validation)
        scores["int8"] = score(truths, found["int8"])
        map50 = {name: each.averages()["map50"] or 0.0 for name, each in scores.items()}
        cost = map50["float"] - map50["int8"]
        if cost <= MAX_INT8_LOSS or time.monotonic() - start > LAST_ATTEMPT_SECONDS:
            break
    card.graph = "float" if cost > MAX_INT8_LOSS else "int8"
    if card.graph == "float":
        say(f"Quantising cost {100 * cost:.1f} points of mAP50, so the model uses the float graph.")

    alarms = detect_all(runtimes[card.graph], card, empty)
    with_empty = score(truths + [one.truth for one in empty], found[card.graph] + alarms)
    card.threshold = choose_threshold(with_empty)
    if card.scores.get("same_capture"):
        card.threshold = min(card.threshold, MAX_SAME_CAPTURE_THRESHOLD)
    card.scores |= scores[card.graph].to_json(card.threshold) | {
        "images": len(validation),
        "map50_by_graph": map50,
    }
    card.priors = recipe.report_priors(folder)
    card.write(folder)
    draw_curves(history, with_empty, card.threshold, folder / CURVES_FILE)
    draw_samples(validation, found[card.graph], card.threshold, folder / SAMPLES_FILE)
