"""From a finished training to a model folder."""

from __future__ import annotations

from pathlib import Path

from roomsight_core.datasets.examples import Example, TrainingData
from roomsight_core.export.deploying import deploy
from roomsight_core.inference.graph_model import WEIGHTS_FILE, GraphCard
from roomsight_core.scoring.threshold import choose_threshold
from roomsight_core.training.checkpoint import History, save_tensors
from roomsight_core.training.job import CURVES_FILE, SAMPLES_FILE
from roomsight_core.training.plots import draw_curves, draw_samples
from roomsight_core.training.recipe import Recipe

MAX_SAME_CAPTURE_THRESHOLD = 0.5  # elsewhere, objects score lower than in their own capture


def write_model(
    folder: Path,
    card: GraphCard,
    recipe: Recipe,
    history: History,
    data: TrainingData,
    validation: list[Example],
    empty: list[Example],
) -> None:
    """Also fills in `card`'s graph, threshold and scores."""
    folder.mkdir()
    network = recipe.network.cpu()
    save_tensors(network.state_dict(), folder / WEIGHTS_FILE)
    deployed = deploy(folder, card, network, recipe.quantized, data.examples, validation, empty)
    card.graph, card.threshold = deployed.graph, choose_threshold(deployed.scores_with_empty)
    if card.scores.get("same_capture"):
        card.threshold = min(card.threshold, MAX_SAME_CAPTURE_THRESHOLD)
    card.scores |= deployed.scores.to_json(card.threshold) | {
        "images": len(deployed.validation),
        "map50_by_graph": deployed.map50_by_graph,
        "not_scored": deployed.scores.not_scored(card.classes),
    }
    card.priors = recipe.report_priors(folder)
    card.write(folder)
    draw_curves(history, deployed.scores_with_empty, card.threshold, folder / CURVES_FILE)
    draw_samples(deployed.validation, deployed.found, card.threshold, folder / SAMPLES_FILE)
