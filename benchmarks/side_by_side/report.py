"""The tables and the plot of `docs/peers.md`."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter

from roomsight_core.io.atomic import write_atomic
from side_by_side.goals import Outcomes, goals
from side_by_side.results import Result

PAGE, PLOT = "peers.md", "peers-{}.png"
START, END = "<!-- make bench writes {} from here -->", "<!-- to here -->"
TITLES = {"DUNet": "Trained", "GP-Faster": "Rooms", "taught": "Taught"}
COLUMNS = {
    "map50": ("mAP50", ".3f", max),
    "map50_95": ("mAP50-95", ".3f", max),
    "ms": ("Call, ms", ".2f", min),
    "cpu_ms": ("CPU a call, ms", ".2f", min),
}


def write_docs(docs: Path, processor: str, outcomes: Outcomes, node: dict[str, float]) -> str:
    """The page has a part for each of our detectors on each kind of processor. Those that have
    outcomes are replaced. Returns their tables."""
    parts: dict[str, Outcomes] = {}
    for contest, results in outcomes:
        parts.setdefault(results[0].name, []).append((contest, results))
    return "\n\n".join(
        _write_part(docs, f"{TITLES[name]}, {processor}", own, node if name == "DUNet" else {})
        for name, own in parts.items()
    )


def _write_part(docs: Path, name: str, outcomes: Outcomes, node: dict[str, float]) -> str:
    plot, start = PLOT.format(name.lower().replace(", ", "-")), START.format(name)
    parts = [f"![Accuracy against the time of a call]({plot})", _goals(outcomes, node)]
    for contest, results in outcomes:
        whose = "YOLO " * (contest.kind == "elsewhere")
        title = f"**{_plain(contest.name)}**, {whose}at {contest.tasks[0].size} px"
        parts += [title, _scores(results)]
        parts += [
            f"{each.name} was scored on {sample.count} of the {sample.total} pictures. "
            f"On those, {results[0].name} has mAP50 {sample.our_map50:.3f}."
            for each in results
            if (sample := each.sample)
        ]
    tables = "\n\n".join(parts)
    before, found, rest = (docs / PAGE).read_text(encoding="utf-8").partition(start)
    if not found:
        before, rest = f"{before}\n## {name}\n\n", f"{END}\n"
    write_atomic(docs / PAGE, f"{before}{start}\n\n{tables}\n\n{rest[rest.index(END) :]}".encode())
    _plot(outcomes).savefig(docs / plot, dpi=90)
    return tables


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_<>\[\]|&~]", r"\\\g<0>", " ".join(text.split()))


def _table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def _scores(results: list[Result]) -> str:
    def cell(result: Result, field: str) -> str:
        _, style, best = COLUMNS[field]
        text = format(getattr(result, field), style)
        wins = text == format(best(getattr(each, field) for each in results), style)
        return f"**{text}**" if wins else text

    rows = [
        [each.name, each.contender.weights or "scratch", each.runtime]
        + [f"{each.minutes:g} ({each.whole_minutes:.1f})" + " on a GPU" * (each.device != "cpu")]
        + [cell(each, field) for field in COLUMNS]
        for each in results
    ]
    head = ["Detector", "Starts from", "Runs on", "Minutes (in all)"]
    return _table(head + [title for title, *_ in COLUMNS.values()], rows)


def _goals(outcomes: Outcomes, node: dict[str, float]) -> str:
    named = [(replace(contest, name=_plain(contest.name)), each) for contest, each in outcomes]
    rows = [[goal, figure, "yes" if met else "**no**"] for goal, figure, met in goals(named, node)]
    return _table(["Goal", "Measured", "Met"], rows)


def _plot(outcomes: Outcomes) -> Figure:
    figure = Figure((10, 3.4 * -(-len(outcomes) // 2)), layout="constrained")
    looks: dict[str, str] = {}
    for index, (contest, results) in enumerate(outcomes):
        axes = figure.add_subplot(-(-len(outcomes) // 2), 2, index + 1)
        for each in results:
            axes.scatter(
                each.ms,
                each.map50_95,
                s=20 if 0 < each.minutes < results[0].minutes else 70,
                color=looks.setdefault(each.name, f"C{len(looks)}"),
                marker="o" if each.contender.ours else "s",
                label=each.name + f", {each.minutes:g} min" * bool(each.minutes),
            )
        axes.set_title(contest.name, parse_math=False)
        axes.set(
            xscale="log",
            xlim=(0.2, 1.5 * max(1000, *(each.ms for each in results))),
            ylim=(-0.03, 1),
        )
        axes.set(xlabel="a whole call, ms", ylabel="mAP50-95")
        axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    return figure
