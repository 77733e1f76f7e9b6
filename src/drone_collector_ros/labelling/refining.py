"""`refine`: masks for every frame that waits for them."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from drone_collector_ros.labelling.instance_mask import InstanceMask
from drone_collector_ros.labelling.propagation import HISTORY, MaskPropagator
from drone_collector_ros.labelling.publishing import publish
from drone_collector_ros.labelling.refinding import Learner, Refinder
from drone_collector_ros.store.collection import editing
from drone_collector_ros.store.journal import (
    CaptureInUse,
    Journal,
    PendingSample,
    TrackAnnotation,
    pending_captures,
)
from roomsight_core.datasets.masks import decode_mask, encode_mask
from roomsight_core.io.images import read_image
from roomsight_core.pretrained.sam import Sam
from roomsight_core.pretrained.sam_loading import load_sam
from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import logger, progress

# Without a search, an object may be lost this often, and stay lost this long.
FEW_LOSSES, LOSSES_A_FRAME = 1, 0.1
LONG_GAP = 8  # frames

_load = lru_cache(1)(load_sam)


def segmenter(folder: Path | None = None, device: str = "auto") -> Callable[[], Sam]:
    """Loads the model when it is first needed, and once."""
    return partial(_load, folder, device)


def refine(root: Path, sam: Callable[[], Sam], learn: Learner | None = None) -> dict[str, Any]:
    """With `learn`, an object is also found by its appearance where tracking cannot help."""
    start = time.monotonic()
    with editing(root):
        names = pending_captures(root)
    samples = [each for name in names for each in CaptureRefiner(root, name, sam, learn).finish()]
    return {
        "sampled": len(samples),
        "kept": sum(any(each.segmentation for each in sample.objects) for sample in samples),
        "dropped": dropped_counts(samples),
        "seconds": round(time.monotonic() - start, 1),
    }


def dropped_counts(samples: list[PendingSample]) -> dict[str, int]:
    return dict(Counter(each.dropped for one in samples for each in one.objects if each.dropped))


class CaptureRefiner:
    """The samples of one capture get their masks in order, and then any untracked photos do."""

    def __init__(
        self, root: Path, name: str, sam: Callable[[], Sam], learn: Learner | None
    ) -> None:
        self._root, self._name, self._sam, self._learn = root, name, sam, learn
        self._labellers: dict[int, _Labeller] = {}

    @contextmanager
    def following(self, journal: Journal) -> Iterator[Callable[[PendingSample], None]]:
        """Gives what takes each sample as it is recorded, to begin on the cores that tracking
        leaves free. What is not done by the end waits for `finish`."""
        samples: list[PendingSample] = []
        turns: list[Future[None]] = []
        pool = ThreadPoolExecutor(1)

        def refine_at(position: int, before: list[Future[None]]) -> None:
            for turn in before:
                turn.result()  # After an error, no later sample is refined.
            self._refine(journal, samples[position], samples[:position])

        def take(sample: PendingSample) -> None:
            samples.append(sample)
            if not (sample.refined or sample.untracked):
                turns.append(pool.submit(refine_at, len(samples) - 1, turns[-1:]))

        try:
            yield take
        finally:
            pool.shutdown(cancel_futures=True)
        for turn in turns:
            if not turn.cancelled():
                turn.result()

    def finish(self) -> list[PendingSample]:
        """Refines the rest, and publishes them all. Returns none if the capture is in use."""
        try:
            journal = Journal(self._root, self._name)
        except CaptureInUse as error:
            logger.warning(f"{error}; skipped")
            return []
        with closing(journal):
            samples = journal.samples()
            waiting = [position for position, sample in enumerate(samples) if not sample.refined]
            waiting.sort(key=lambda position: samples[position].untracked)
            for position in progress(waiting, "Refining"):
                sample = samples[position]
                self._refine(journal, sample, samples if sample.untracked else samples[:position])
            publish(journal)
        return samples

    def _refine(
        self, journal: Journal, sample: PendingSample, earlier: list[PendingSample]
    ) -> None:
        if (rgb := _picture(journal, sample)) is None:
            return
        for each in (each for each in sample.objects if not each.dropped):
            if each.status == "drawn" or each.target not in self._labellers:
                self._labellers[each.target] = _Labeller(self._sam(), self._learn)
                if each.status != "drawn":
                    self._labellers[each.target].resume(journal, earlier, each.target)
            instance = self._labellers[each.target].label(rgb, each)
            if isinstance(instance, str):
                each.dropped = instance
            else:
                each.segmentation = encode_mask(instance.mask)
        journal.save(sample)


class _Labeller:
    """For one drawn box: by following its mask, or else by its appearance."""

    def __init__(self, sam: Sam, learn: Learner | None) -> None:
        self._propagator, self._refinder = MaskPropagator(sam), Refinder(sam, learn)
        self._frames = self._losses = self._last_kept = 0

    def _worth_a_search(self) -> bool:
        """At each lost or doubtful frame. Learning the object's looks takes as long as a hundred
        frames do, and one that is only covered or out of view comes back without it."""
        gap = self._frames - self._last_kept
        self._losses += gap == 1
        often = self._losses > max(FEW_LOSSES, LOSSES_A_FRAME * self._frames)
        return self._refinder.has_learnt or often or gap > LONG_GAP

    def label(self, rgb: np.ndarray, track: TrackAnnotation) -> InstanceMask | str:
        """The mask, or why there is none."""
        box, propagator = np.array(track.box), self._propagator
        self._frames += 1
        # If a drawn frame gave no mask, the tracker's box stands in for the user's.
        if track.status == "drawn" or (track.status == "tracking" and not propagator.initialized):
            found = propagator.prompt(rgb, box)
        elif track.status == "untracked":
            found = self._refinder.find(rgb) or "lost"
        else:
            found = propagator.propagate(rgb, box)
            may_be_there = found in ("lost", "doubtful") and track.status != "ambiguous"
            again = self._refinder.find(rgb) if may_be_there and self._worth_a_search() else None
            if again and propagator.could_be(again):
                propagator.adopt(found := again, box)
        if not isinstance(found, str):
            self._refinder.remember(found)
            self._last_kept = self._frames
        return found

    def resume(self, journal: Journal, earlier: list[PendingSample], target: int) -> None:
        """Remember the first and the latest of the masks made before a stop."""
        done: list[tuple[PendingSample, TrackAnnotation]] = []
        missed = 0
        for sample in earlier:
            for each in sample.objects:
                if each.target == target:
                    done = [] if each.status == "drawn" else done
                    done += [(sample, each)] if each.segmentation else []
                    missed = 0 if each.segmentation else missed + 1
        for sample, each in done[:1] + done[1:][1 - HISTORY :]:
            if (rgb := _picture(journal, sample)) is not None:
                instance = InstanceMask(rgb, decode_mask(each.segmentation, *rgb.shape[1::-1]))
                self._propagator.adopt(instance, np.array(each.box))
                self._refinder.remember(instance)
        self._propagator.missed = missed


def _picture(journal: Journal, sample: PendingSample) -> np.ndarray | None:
    """None if the user has removed the sample meanwhile."""
    path = journal.root / sample.image["file_name"]
    try:
        return read_image(path)
    except InputError:
        if path.exists():
            raise
        return None
