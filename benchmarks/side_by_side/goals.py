"""What the results are held to."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import mean

from side_by_side.plan import Contest
from side_by_side.results import Result

Outcomes = list[tuple[Contest, list[Result]]]
Goal = tuple[str, str, bool]
"""What is asked, what was measured, and whether that meets it."""
SCORES = {"map50": "mAP50", "map50_95": "mAP50-95"}
SPEED_UPS = {"objects": ("YOLO26n", 5, "map50_95"), "rooms": ("Faster R-CNN", 15, "map50")}
PROPOSALS, PROPOSALS_SPEED_UP, AS_ACCURATE_SHARE, LEAD = "SAM + DINOv2", 20, 0.75, 1.5


def goals(outcomes: Outcomes, node: dict[str, float]) -> Iterator[Goal]:
    """Those whose peers were run."""
    for contest, results in outcomes:
        for goal, figure, met in _trained_goals(contest.kind, results):
            yield f"{contest.name}: {goal}", figure, met
    if taught := [results for contest, results in outcomes if contest.kind == "elsewhere"]:
        yield from _taught_goals(*zip(*taught, strict=True))
    if node:
        yield from _node_goals(node)


def _trained_goals(kind: str, results: list[Result]) -> Iterator[Goal]:
    ours, peers = results[0], {each.name: each for each in results if not each.contender.ours}
    name, times, field = SPEED_UPS.get(kind, ("", 0, ""))
    if peer := peers.get(name):
        own, theirs, ratio = getattr(ours, field), getattr(peer, field), peer.ms / ours.ms
        yield (
            f"a call {times}x as fast as {name}'s, at a higher {SCORES[field]}",
            f"{ratio:.1f}x; {own:.3f} against {theirs:.3f}",
            ratio >= times and own > theirs,
        )
    scratch = [each for each in peers.values() if not each.contender.weights]
    if kind == "objects" and scratch:
        quick, best = results[1], max(scratch, key=lambda each: each.map50)
        yield (
            f"in {quick.minutes:g} min, the best from-scratch peer's mAP50 after {best.minutes:g}",
            f"{quick.map50:.3f} against {best.name}'s {best.map50:.3f}",
            quick.map50 >= best.map50,
        )
    if kind == "small" and peers:
        best = max(peers.values(), key=lambda each: each.map50)
        yield (
            "mAP50 above every peer's",
            f"{ours.map50:.3f} against {best.name}'s {best.map50:.3f}",
            ours.map50 > best.map50,
        )


def _taught_goals(ours: tuple[Result, ...], *peers: tuple[Result, ...]) -> Iterator[Goal]:
    """Each argument is one detector's results on every set."""
    for peer in peers:
        pairs, name = list(zip(ours, peer, strict=True)), peer[0].name
        if name == PROPOSALS:
            ratio = min(theirs.ms / own.ms for own, theirs in pairs)
            wins = sum(
                (theirs.sample.our_map50 if theirs.sample else own.map50) >= theirs.map50
                for own, theirs in pairs
            )
            yield (
                f"taught: a call {PROPOSALS_SPEED_UP}x as fast as {name}'s, "
                "at as high a mAP50 on three sets in four",
                f"at least {ratio:.0f}x; on {wins} of {len(pairs)}",
                ratio >= PROPOSALS_SPEED_UP and wins >= AS_ACCURATE_SHARE * len(pairs),
            )
        else:
            own, theirs = (mean(each.map50 for each in results) for results in (ours, peer))
            yield (
                f"taught: a mean mAP50 {LEAD}x {name}'s",
                f"{own:.3f} against {theirs:.3f}",
                own >= LEAD * theirs,
            )


def _node_goals(node: dict[str, float]) -> Iterator[Goal]:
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
