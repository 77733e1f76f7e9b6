"""From a refined capture to samples in the dataset's COCO files."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from drone_collector_ros.labelling.filters import filtered
from drone_collector_ros.labelling.merging import (
    Track,
    earlier_tracks,
    mask_of,
    same_object,
    track_id,
)
from drone_collector_ros.store.coco_file import Entry, Fields, Instance
from drone_collector_ros.store.collection import Collection, editing
from drone_collector_ros.store.filter_rates import NONE
from drone_collector_ros.store.journal import CUT_SHORT, Journal, PendingSample, read_frame
from drone_collector_ros.store.splits import CUT_CAPTURES, GAP, stretches, whole_split
from drone_collector_ros.store.trash import discard, pictures_of, take_back
from roomsight_core.datasets.collected import SPARE, picture_file
from roomsight_core.datasets.masks import decode_mask
from roomsight_core.datasets.writing import annotation_fields, write_pictures
from roomsight_core.types.boxes import mask_box
from roomsight_core.types.ground_truth import GroundTruth


def publish(journal: Journal) -> None:
    """A frame is in the dataset once. If it is there already, its new labels join the old ones,
    and replace those of the same object. A frame with no label goes to the trash."""
    with editing(journal.root) as collection:
        samples = journal.samples()
        _Publisher(collection, journal).publish(samples)
        journal.finish(collection.changes)


class _Publisher:
    def __init__(self, collection: Collection, journal: Journal) -> None:
        self._collection, self._journal, self._root = collection, journal, journal.root
        recording = journal.name.partition("-")[0]
        self._known = [
            each
            for each in collection.entries
            if each.image.get("capture") == recording and "frame" in each.image
        ]
        self._plain = {
            each.image["frame"]: each for each in self._known if "filter" not in each.image
        }
        self._filtered = {
            each.image["frame"]: each for each in self._known if "filter" in each.image
        }

    def publish(self, samples: list[PendingSample]) -> None:
        entries = [self._entry(sample) for sample in samples]
        self._settle_tracks(entries)
        fresh = [
            each for each in entries if each.objects and each.image["frame"] not in self._plain
        ]
        for entry, split in zip(fresh, self._splits(fresh) if fresh else [], strict=True):
            entry.split = split
        for sample, entry in zip(samples, entries, strict=True):
            if known := self._plain.get(sample.index):
                self._merge(entry, known)
            elif entry.objects:
                self._add(entry, sample.filter)
            else:
                reasons = ", ".join(sorted({str(each.dropped) for each in sample.objects}))
                discard(
                    self._collection.changes,
                    entry.image,
                    reasons,
                    [each.model_dump() for each in sample.objects],
                )

    def _entry(self, sample: PendingSample) -> Entry:
        entry = Entry(SPARE, sample.image)
        marks = {CUT_SHORT: True} if self._journal.cut_short else {}
        for each in (each for each in sample.objects if each.segmentation):
            mask = decode_mask(each.segmentation, sample.image["width"], sample.image["height"])
            instance = Instance("", _mask_fields(mask) | {"target": each.target} | marks)
            name = self._collection.class_named(each.name)
            Track(track_id(self._journal.name, each.target), name, self._journal.started).claim(
                instance
            )
            entry.objects.append(instance)
        # Any other class may be in the picture unlabelled, as may an object whose mask was dropped.
        missed = {each.name.casefold() for each in sample.objects if not each.segmentation}
        entry.exhaustive = {name for name in entry.names if name.casefold() not in missed}
        return entry

    def _settle_tracks(self, entries: list[Entry]) -> None:
        """Where an object has been labelled before, the later labelling names all its labels."""
        tracks = defaultdict(list)
        for entry in entries:
            for instance in entry.objects:
                tracks[Track.of(entry, instance)].append((entry, instance))
        matches = {track: earlier_tracks(labels, self._plain) for track, labels in tracks.items()}
        for track, earlier in matches.items():
            latest = max([track, *sorted(earlier)], key=lambda each: each.labelled_at)
            old = [
                (e, each) for e in self._known for each in e.objects if Track.of(e, each) in earlier
            ]
            for entry, instance in [*old, *tracks[track]]:
                if entry.exhaustive and instance.name in entry.exhaustive:
                    entry.exhaustive.add(latest.name)
                before = instance.name
                latest.claim(instance)
                if entry.exhaustive and before not in entry.names:
                    entry.exhaustive.discard(before)

    def _splits(self, entries: list[Entry]) -> list[str]:
        frames, times = (
            np.array([each.image[key] for each in entries]) for key in ("frame", "seconds")
        )
        if earlier := [each for each in self._known if each.split != SPARE]:
            # A moment of this recording that is in a split stays in that one.
            period = (times.max() - times.min()) / (np.ptp(frames) or 1) or GAP / 2
            known = np.array(
                [
                    each.image.get("seconds", times[0] + (each.image["frame"] - frames[0]) * period)
                    for each in earlier
                ]
            )
            names = np.array([each.split for each in earlier])
            near = [set(names[np.abs(known - time) < GAP - 1e-6]) or {"train"} for time in times]
            return [str(splits.pop()) if len(splits) == 1 else SPARE for splits in near]
        objects = sorted({name for entry in entries for name in entry.names})
        rarest = min(map(self._collection.history, objects), key=len)
        if len(rarest) < CUT_CAPTURES or len(entries) == 1:
            return stretches(times.tolist())
        return [whole_split(sum(rarest.values(), Counter()), len(entries))] * len(entries)

    def _add(self, entry: Entry, filter: str) -> None:
        """In train the filtered picture stands for the frame, and the untouched one is spare."""
        take_back(self._collection.changes, entry.file, (self._root / entry.file).read_bytes())
        if entry.split == "train" and filter != NONE:
            file = picture_file(self._journal.name, entry.image["frame"], filter)
            names = {"file_name": file, "filter": filter, "untouched_file_name": entry.file}
            stand_in = Entry("train", entry.image | names, exhaustive=entry.exhaustive)
            stand_in.objects = self._render(stand_in, entry.image, entry.objects, entry.objects)
            if stand_in.objects:
                self._collection.add(stand_in)
                entry.split = SPARE
        self._collection.add(entry)

    def _merge(self, new: Entry, known: Entry) -> None:
        changes, size = self._collection.changes, (new.image["width"], new.image["height"])
        is_missing = not (self._root / known.file).exists()
        if new.file != known.file and is_missing:
            for file, target in zip(pictures_of(new.image), pictures_of(known.image), strict=False):
                changes.move(file, target)
        elif new.file != known.file:
            discard(
                changes, new.image, "its frame was in the dataset already", [], kept=known.image
            )
        targets, gone = [known], _replace(known, new.objects, size)
        if stand_in := self._filtered.get(new.image["frame"]):
            source = new.image if is_missing else known.image
            gone |= _replace(
                stand_in, self._render(stand_in, source, known.objects, new.objects), size
            )
            targets.append(stand_in)
        for entry in targets:
            if not self._journal.cut_short:
                entry.image.pop(CUT_SHORT, None)
            if entry.exhaustive is not None:
                entry.exhaustive = (entry.exhaustive - new.names - gone) | (
                    (new.exhaustive or set()) & entry.names
                )

    def _render(
        self, stand_in: Entry, source: Fields, objects: list[Instance], new: list[Instance]
    ) -> list[Instance]:
        """Write a filtered picture of all `objects`, and return the `new` ones as they are in it.

        Its name seeds the filter, so that a picture made again keeps its older labels true.
        Returns none if the filter would take an object out of view.
        """
        frame = read_frame(self._root, source)
        masks = [mask_of(each, frame.size) for each in objects]
        truth = GroundTruth(
            np.array([each.box for each in objects]), [each.name for each in objects]
        )
        rng = np.random.default_rng([source["frame"], *Path(stand_in.file).parent.name.encode()])
        rendered = masks and filtered(
            rng, stand_in.image["filter"], replace(frame, truth=truth, masks=masks)
        )
        if not (rendered and rendered.masks):
            return []
        stand_in.image |= write_pictures(rendered, self._root, stand_in.file)
        pairs = zip(objects, rendered.masks, strict=True)
        return [
            Instance(each.name, each.fields | _mask_fields(mask))
            for each, mask in pairs
            if each in new
        ]


def _replace(entry: Entry, new: list[Instance], size: tuple[int, int]) -> set[str]:
    """Add labels in place of any of the same objects. Returns the names of those that went."""
    tracks = {each.fields["track"] for each in new}
    gone = [
        old
        for old in entry.objects
        if old.fields.get("track") in tracks or any(same_object(old, each, size) for each in new)
    ]
    entry.objects = [each for each in entry.objects if each not in gone] + new
    return {each.name for each in gone}


def _mask_fields(mask: np.ndarray) -> Fields:
    return annotation_fields(mask_box(mask), False, mask)
