"""The tables and the plot of `docs/benchmarks.md`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter

from roomsight_core.io.atomic import write_atomic
from side_by_side.plan import Contest
from side_by_side.results import Result

Outcomes = list[tuple[Contest, list[Result]]]
PAGE, PLOT = "benchmarks.md", "side-by-side.png"
START, END = "<!-- make bench writes from here -->", "<!-- to here -->"
COLUMNS = {
    "map50": ("mAP50", ".3f", max),
    "map50_95": ("mAP50-95", ".3f", max),
    "ms": ("Call, ms", ".2f", min),
    "cpu_ms": ("CPU a call, ms", ".2f", min),
}


def write_docs(docs: Path, outcomes: Outcomes, node: dict[str, float]) -> str:
    """Returns the tables."""
    parts = [f"![Accuracy against the time of a call]({PLOT})", _goals(outcomes, node)]
    for contest, results in outcomes:
        parts += [f"**{_plain(contest.name)}**, at {contest.tasks[0].size} px", _scores(results)]
    tables = "\n\n".join(parts)
    page = (docs / PAGE).read_text(encoding="utf-8")
    before, after = page[: page.index(START)], page[page.index(END) :]
    write_atomic(docs / PAGE, f"{before}{START}\n\n{tables}\n\n{after}".encode())
    _plot(outcomes).savefig(docs / PLOT, dpi=90)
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
        + [f"{each.minutes:g} ({each.whole_minutes:.1f})"]
        + [cell(each, field) for field in COLUMNS]
        for each in results
    ]
    head = ["Detector", "Starts from", "Runs on", "Minutes (in all)"]
    return _table(head + [title for title, *_ in COLUMNS.values()], rows)


def _goals(outcomes: Outcomes, node: dict[str, float]) -> str:
    goals = [goal for outcome in outcomes for goal in contest_goals(*outcome)]
    rows = [
        [goal, figure, "yes" if met else "**no**"]
        for goal, figure, met in [*goals, *_node_goals(node)]
    ]
    return _table(["Goal", "Measured", "Met"], rows)


def contest_goals(contest: Contest, results: list[Result]) -> Iterator[tuple[str, str, bool]]:
    ours, where = results[0], _plain(contest.name)
    peers = {each.name: each for each in results if not each.contender.ours}

    def faster(peer: Result, times: int, field: str) -> tuple[str, str, bool]:
        own, theirs, ratio = getattr(ours, field), getattr(peer, field), peer.ms / ours.ms
        return (
            f"{where}: a call {times}x as fast as {peer.name}'s, at a higher {COLUMNS[field][0]}",
            f"{ratio:.1f}x; {own:.3f} against {theirs:.3f}",
            ratio >= times and own > theirs,
        )

    if contest.kind == "objects":
        yield faster(peers["YOLO26n"], 4, "map50_95")
        scratch = [each for each in peers.values() if not each.contender.weights]
        quick, best = results[1], max(scratch, key=lambda each: each.map50)
        yield (
            f"{where}: in {quick.minutes:g} min, "
            f"the best from-scratch peer's mAP50 after {best.minutes:g}",
            f"{quick.map50:.3f} against {best.name}'s {best.map50:.3f}",
            quick.map50 >= best.map50,
        )
    elif contest.kind == "small":
        best = max(peers.values(), key=lambda each: each.map50)
        yield (
            f"{where}: mAP50 above every peer's",
            f"{ours.map50:.3f} against {best.name}'s {best.map50:.3f}",
            ours.map50 > best.map50,
        )
    else:
        yield faster(peers["Faster R-CNN"], 15, "map50")


def _node_goals(node: dict[str, float]) -> Iterator[tuple[str, str, bool]]:
    for field, pace in ("paced_call_ms", "at 30 fps"), ("call_ms", "in a tight loop"):
        added = node["p50"] - node[field]
        yield (
            f"the node's median latency is at most 3 ms over a call {pace}",
            f"{added:.1f} ms: {node['p50']:.1f} against {node[field]:.1f}",
            added <= 3,
        )
    yield (
        "the node takes at most 20% of a core at 30 fps",
        f"{node['cores']:.0%}, {node['megabytes']:.0f} MB, "
        f"{node['processed']} of {node['sent']} frames, p99 latency {node['p99']:.1f} ms",
        node["cores"] <= 0.2,
    )
    first = node["first_detection"]
    yield "the node's first detection within 2 s of its start", f"{first:.2f} s", first <= 2
    yield "`roomsight --help` in under 0.3 s", f"{node['help']:.2f} s", node["help"] < 0.3


def _plot(outcomes: Outcomes) -> Figure:
    figure = Figure((10, 3.4 * -(-len(outcomes) // 2)), layout="constrained")
    looks: dict[str, str] = {}
    for index, (contest, results) in enumerate(outcomes):
        axes = figure.add_subplot(-(-len(outcomes) // 2), 2, index + 1)
        for each in results:
            axes.scatter(
                each.ms,
                each.map50_95,
                s=70 if each.minutes == results[0].minutes else 20,
                color=looks.setdefault(each.name, f"C{len(looks)}"),
                marker="o" if each.contender.ours else "s",
                label=f"{each.name}, {each.minutes:g} min",
            )
        axes.set_title(contest.name, parse_math=False)
        axes.set(xscale="log", xlim=(0.2, 1000), ylim=(-0.03, 1))
        axes.set(xlabel="a whole call, ms", ylabel="mAP50-95")
        axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    return figure
