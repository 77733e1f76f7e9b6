"""Results on standard output: JSON, or tables for people."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from shlex import quote
from typing import Any

from rich.console import Console
from rich.table import Table

Result = dict[str, Any]
HEADINGS = {
    "map50": "mAP50",
    "map50_95": "mAP50-95",
    "map50_voc07": "VOC07",
    "precision": "precision",
    "recall": "recall",
    "accuracy": "accuracy",
    "tp": "TP",
    "fp": "FP",
    "fn": "FN",
}


def show(result: Any, as_json: bool, for_people: Callable[[Any], None]) -> None:
    if as_json:
        print(json.dumps(result, allow_nan=False))
    else:
        for_people(result)


def _text(value: Any) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def _table(headings: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_text, row))
    Console(markup=False, emoji=False, highlight=False, width=200).print(table)


def _scores(result: Result) -> None:
    keys = [key for key in HEADINGS if result.get(key) is not None]
    rows = [*result["classes"].items(), ("all", result)]
    _table(
        ["class", *map(HEADINGS.__getitem__, keys)],
        ([name, *map(row.get, keys)] for name, row in rows),
    )


def dataset(result: Result) -> None:
    print(f"{', '.join(result['formats'])}; {len(result['problems'])} problems")
    splits = result["splits"].values()
    rows = [
        [key, *(split[key] for split in splits)]
        for key in ("images", "usable_images", "with_depth", "boxes")
    ]
    rows += [
        [f"  {name}", *(split["classes"][name] for split in splits)] for name in result["classes"]
    ]
    _table(["", *result["splits"]], rows)


def evaluation(result: Result) -> None:
    print(
        f"{result['images']} {result['split']} images, {result['graph']} graph, "
        f"threshold {result['threshold']:.2f}"
    )
    _scores(result)
    if result["same_capture"]:
        print("Same capture: these frames are from captures that were trained on, which flatters.")


def labelled(result: Result) -> None:
    dropped = "".join(f", {count} {reason}" for reason, count in result["dropped"].items())
    print(f"Kept {result['kept']} of {result['sampled']} frames{dropped}.")
    if not result.get("refined", True):
        _refine_next(result)


def collected(result: Result) -> None:
    print(f"Saved {result['saved']} samples.")
    if result["saved"]:
        _refine_next(result)


def _refine_next(result: Result) -> None:
    print(f"They have no labels until you run: roomsight refine {quote(result['dataset'])}")


def training(result: Result) -> None:
    evaluation(result)
    print(f"Wrote {result['model']} in {result['seconds']:.0f} s.")


def detections(result: Result) -> None:
    for frame in result["frames"]:
        found = [
            f"{each['name']} {each['score']:.2f} at {[round(side) for side in each['box']]}"
            for each in frame["detections"]
        ]
        print(f"{frame['source']}: {'; '.join(found) or 'nothing'}")
    print(f"{result['ms_per_frame']:.2f} ms a frame")


def bag(result: Result) -> None:
    print(f"Wrote {result['frames']} frames to {result['bag']}.")


def replays(results: Result | list[Result]) -> None:
    for result in results if isinstance(results, list) else [results]:
        p50, p99 = (
            "-" if value is None else f"{value:.1f}" for value in result["latency_ms"].values()
        )
        print(
            f"{result['model']}: {result['sent']} sent, {result['received']} received, "
            f"{result['processed']} processed, {result['processed_3d']} in 3D; "
            f"latency {p50} ms median, {p99} ms p99; "
            f"node {result['memory_mb']:.0f} MB"
        )
        if result.get("classes"):
            _scores(result)
