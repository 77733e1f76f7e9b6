"""`refine`: masks for every frame that waits for them."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from drone_collector_ros.labelling.follower import HISTORY, Follower
from drone_collector_ros.labelling.outline import Outline
from drone_collector_ros.labelling.publishing import publish
from drone_collector_ros.store.collection import editing
from drone_collector_ros.store.journal import Busy, Journal, Shot, Sighted, pending_captures
from roomsight_core.console import tracked, warn
from roomsight_core.datasets.masks import decode_mask, encode_mask
from roomsight_core.errors import InputError
from roomsight_core.importing import heavy_imports

if TYPE_CHECKING:
    from drone_collector_ros.labelling.sam import Sam


REPOSITORY, CONFIG_FILE = "facebook/sam2.1-hiera-tiny", "config.json"


def sam_files(folder: Path | None = None) -> tuple[Path, Path]:
    """The model's settings and weights: in `folder`, or else from the hub."""
    from roomsight_core.hub import WEIGHTS_FILE, hub_file

    config, weights = (
        folder / name if folder else Path(hub_file(REPOSITORY, name, "give --sam FOLDER"))
        for name in (CONFIG_FILE, WEIGHTS_FILE)
    )
    if not (config.is_file() and weights.is_file()):
        raise InputError(f"{folder}: it must hold SAM 2's {CONFIG_FILE} and {WEIGHTS_FILE}")
    return config, weights


def segmenter(folder: Path | None = None, device: str = "auto") -> Callable[[], Sam]:
    """Loads the model when it is first needed, and once."""

    @cache
    def load() -> Sam:
        files = sam_files(folder)
        with heavy_imports():
            from drone_collector_ros.labelling.sam import Sam
        return Sam(*files, device)

    return load


def refine(root: Path, sam: Callable[[], Sam], only: str | None = None) -> dict[str, Any]:
    start = time.monotonic()
    with editing(root):
        names = [name for name in pending_captures(root) if only in (None, name)]
    frames, kept, dropped = 0, 0, Counter[str]()
    for name in names:
        try:
            journal = Journal(root, name)
        except Busy as error:
            warn([f"{error}; skipped"])
            continue
        with closing(journal):
            shots = journal.shots()
            _refine_capture(journal, shots, sam)
            publish(journal, shots)
        frames += len(shots)
        kept += sum(any(each.segmentation for each in shot.objects) for shot in shots)
        dropped.update(each.dropped for shot in shots for each in shot.objects if each.dropped)
    seconds = round(time.monotonic() - start, 1)
    return {"sampled": frames, "kept": kept, "dropped": dict(dropped), "seconds": seconds}


def _refine_capture(journal: Journal, shots: list[Shot], sam: Callable[[], Sam]) -> None:
    followers: dict[int, Follower] = {}
    waiting = [position for position, shot in enumerate(shots) if not shot.refined]
    for position in tracked(waiting, "Refining"):
        shot = shots[position]
        rgb = journal.frame(shot).rgb
        for each in (each for each in shot.objects if not each.dropped):
            box = np.array(each.box)
            if each.status == "drawn":
                followers[each.target] = Follower(sam())
            elif each.target not in followers:
                followers[each.target] = _resumed(journal, shots[:position], each.target, sam())
            follower = followers[each.target]
            # If a drawn frame gave no mask, the tracker's box stands in for the user's.
            begin = each.status == "drawn" or (each.status == "tracking" and not follower.begun)
            outline = follower.draw(rgb, box) if begin else follower.next(rgb, box)
            if isinstance(outline, str):
                each.dropped = outline
            else:
                each.segmentation = encode_mask(outline.mask)
        journal.save(shot)


def _resumed(journal: Journal, earlier: list[Shot], target: int, sam: Sam) -> Follower:
    """One that remembers the first and the latest of the masks made before a stop."""
    done: list[tuple[Shot, Sighted]] = []
    missed = 0
    for shot in earlier:
        for each in shot.objects:
            if each.target == target:
                done = [] if each.status == "drawn" else done
                done += [(shot, each)] if each.segmentation else []
                missed = 0 if each.segmentation else missed + 1
    follower = Follower(sam)
    for shot, each in done[:1] + done[1:][1 - HISTORY :]:
        rgb = journal.frame(shot).rgb
        mask = decode_mask(each.segmentation, *rgb.shape[1::-1])
        follower.adopt(Outline(rgb, mask), np.array(each.box))
    follower.missed = missed
    return follower
