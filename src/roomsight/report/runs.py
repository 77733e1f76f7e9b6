"""A bag through each model's node, scored."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from roomsight.registry import loader_for
from roomsight_core.datasets.class_map import ClassMap
from roomsight_core.inference.card import Card
from roomsight_core.io.bags.playback import Playback
from roomsight_core.io.bags.reading import Bag
from roomsight_core.io.bags.writing import check_rate
from roomsight_core.scoring.expected import count_expected
from roomsight_core.scoring.scores import SCORE_FLOOR, Counts, score
from roomsight_core.streaming.health import percentiles_ms
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError
from roomsight_core.types.ground_truth import GroundTruth
from roomsight_core.utils.child import call_in_child
from roomsight_core.utils.logs import logger

NODE = "roomsight.node"
Truth = dict[int, GroundTruth]


@dataclass(frozen=True)
class Run:
    playback: Playback
    figures: dict[str, Any]
    truth: Truth | None
    """In the model's own classes."""


def run_models(
    models: list[Path],
    bag: Bag,
    fps: float | None = None,
    loops: int = 1,
    expect: str | None = None,
) -> list[Run]:
    if fps is not None:
        check_rate(fps)
    cards = [Card.read(model) for model in models]
    for model, card in zip(models, cards, strict=True):
        if expect is not None and expect not in card.classes:
            raise InputError(f"{model}: no class {expect!r}; it has {', '.join(card.classes)}")
        loader_for(card.kind)
    # Imported last, so that a mistake above is reported even where there is no ROS.
    from roomsight_core.ros.player import play

    truth = None if expect else bag.truth()
    runs = []
    for model, card in zip(models, cards, strict=True):
        logger.info(f"Replaying {bag.count * loops} frames of {bag.topic} into {model}.")
        # mAP needs the low scores too; the counts are still taken at the model's threshold.
        threshold = card.threshold if truth is None else SCORE_FLOOR
        parameters = {"model": str(model.resolve()), "threshold": threshold}
        playback = call_in_child(play, bag, NODE, parameters, fps, loops)
        if playback.skipped:
            logger.warning(f"{bag.path}: the node could not decode {playback.skipped} frames")
        figures = {"model": str(model), "threshold": card.threshold, **_delivery(playback)}
        known = truth
        if truth and card.class_map:
            class_map = ClassMap(card.class_map)
            names = {name for objects in truth.values() for name in objects.names}
            known = {stamp: class_map.apply(objects, names) for stamp, objects in truth.items()}
        runs.append(
            Run(playback, figures | quality(playback, card.threshold, known, expect), known)
        )
    return runs


def _delivery(playback: Playback) -> dict[str, Any]:
    frames = playback.frames
    latencies = [frame.latency for frame in frames if frame.latency is not None]
    span = frames[-1].time - frames[0].time
    return {
        "runtime": playback.runtime,
        "sent": len(frames),
        "received": playback.received,
        "processed": len(latencies),
        "processed_3d": playback.answers_3d,
        "carried": playback.carried,
        "fps": round((len(frames) - 1) / span, 2) if span else None,
        "latency_ms": percentiles_ms(latencies),
        "memory_mb": round(playback.memory_mb, 1),
        "cpu_cores": round(playback.cpu_cores, 3),
    }


def quality(
    playback: Playback, threshold: float, truth: Truth | None, expect: str | None
) -> dict[str, Any]:
    """A frame with no answer counts as a frame with no detections."""
    figures: dict[str, Any]
    if expect:
        found = [frame.found or Detections() for frame in playback.frames]
        counts = count_expected(expect, found)
        classes = {name: each.to_json() for name, each in counts.items()}
        figures = {"map50": None, **sum(counts.values(), Counts()).to_json(), "classes": classes}
        shown = Counter({expect: sum(frame.found is not None for frame in playback.frames)})
    elif truth is not None:
        frames = [frame for frame in playback.frames if frame.bag_stamp in truth]
        truths = [truth[frame.bag_stamp] for frame in frames]
        figures = score(truths, [frame.found or Detections() for frame in frames]).to_json(
            threshold
        )
        shown = Counter(
            name
            for frame, objects in zip(frames, truths, strict=True)
            for name in objects.required.names
            if frame.found is not None
        )
    else:
        return {"map50": None}
    for name, each in figures["classes"].items():
        each["processed"] = shown[name]
    return figures
