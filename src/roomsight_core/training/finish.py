"""From a trained network to a model folder."""

from __future__ import annotations

from pathlib import Path

import torch

from roomsight_core.console import say
from roomsight_core.detections import Detections
from roomsight_core.inference.card import GRAPH_FILES, WEIGHTS_FILE, Card
from roomsight_core.inference.detector import detect
from roomsight_core.inference.runtimes import OpenVino, Runtime
from roomsight_core.sampling import spread
from roomsight_core.scoring.scores import SCORE_FLOOR, score
from roomsight_core.scoring.threshold import choose_threshold
from roomsight_core.training.checkpoint import History, save_tensors
from roomsight_core.training.examples import Example
from roomsight_core.training.export import export, quantise
from roomsight_core.training.job import CURVES_FILE, SAMPLES_FILE
from roomsight_core.training.pictures import draw_curves, draw_samples
from roomsight_core.training.recipe import TrainingData

MOST_INT8_LOSS = 0.01  # of mAP50
CALIBRATION_IMAGES = 48
MOST_SCORED = 300  # of validation images, and of pictures with no object


def detect_all(runtime: Runtime, card: Card, examples: list[Example]) -> list[Detections]:
    return [detect(runtime, card, example.rgb, SCORE_FLOOR) for example in examples]


def write_model(
    folder: Path,
    card: Card,
    network: torch.nn.Module,
    history: History,
    data: TrainingData,
    validation: list[Example],
    empty: list[Example],
) -> None:
    """Export and quantise, then fill in `card`'s graph, threshold and scores.

    `empty` are pictures with no object that training has not seen.
    """
    folder.mkdir()
    paths = {name: folder / file for name, file in GRAPH_FILES.items()}
    save_tensors(network.state_dict(), folder / WEIGHTS_FILE)
    export(network, card.input_size, paths["float"])
    calibration = spread(data.examples, CALIBRATION_IMAGES)
    quantise(
        paths["float"], [card.input_size.fitted(one.rgb) for one in calibration], paths["int8"]
    )

    truths = [example.truth for example in validation]
    runtimes = {name: OpenVino(path, torch.get_num_threads()) for name, path in paths.items()}
    found = {name: detect_all(runtime, card, validation) for name, runtime in runtimes.items()}
    scores = {name: score(truths, each) for name, each in found.items()}
    map50 = {name: each.averages()["map50"] for name, each in scores.items()}
    cost = map50["float"] - map50["int8"]
    card.graph = "float" if cost > MOST_INT8_LOSS else "int8"
    if card.graph == "float":
        say(f"Quantising cost {100 * cost:.1f} points of mAP50, so the model uses the float graph.")

    alarms = detect_all(runtimes[card.graph], card, empty)
    with_empty = score(truths + [one.truth for one in empty], found[card.graph] + alarms)
    card.threshold = choose_threshold(with_empty)
    card.scores = scores[card.graph].to_json(card.threshold) | {
        "images": len(validation),
        "map50_by_graph": map50,
    }
    card.write(folder)
    draw_curves(history, with_empty, card.threshold, folder / CURVES_FILE)
    draw_samples(validation, found[card.graph], card.threshold, folder / SAMPLES_FILE)
