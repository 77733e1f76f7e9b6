"""From a refined capture to samples in the dataset's COCO files."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from drone_collector_ros.labelling.filters import filtered
from drone_collector_ros.store.collection import Collection, Entry, editing
from drone_collector_ros.store.filter_rates import NONE
from drone_collector_ros.store.journal import CUT_SHORT, IMAGES, Journal, PendingSample
from drone_collector_ros.store.splits import CUT_CAPTURES, GAP, stretches, whole_split
from roomsight_core.datasets.collected import SPARE
from roomsight_core.datasets.masks import decode_mask
from roomsight_core.datasets.writing import annotations_of, write_pictures
from roomsight_core.types.boxes import mask_box
from roomsight_core.types.ground_truth import GroundTruth


def publish(journal: Journal, samples: list[PendingSample]) -> None:
    """Safe to repeat after a kill: whatever of this capture got in is replaced."""
    kept = [sample for sample in samples if any(each.segmentation for each in sample.objects)]
    used: set[str] = set()
    marks = {CUT_SHORT: True} if journal.cut_short else {}

    def ours(image: Entry) -> bool:
        return image["file_name"].startswith(f"{IMAGES}/{journal.name}/")

    with editing(journal.root) as collection:
        # The start of a recording, published after a kill, keeps its splits when the rest comes.
        collection.remove(lambda image: ours(image) and CUT_SHORT not in image)
        splits = _splits(collection, kept) if kept else []
        collection.remove(ours)
        for sample, split in zip(kept, splits, strict=True):
            for place, image, objects in _entries(collection, journal, sample, split):
                collection.add(place, image | marks, objects)
                used |= {image["file_name"], image.get("depth_file_name", "")}
    journal.finish(used)


def _splits(collection: Collection, samples: list[PendingSample]) -> list[str]:
    times = np.array([sample.image["seconds"] for sample in samples])
    earlier = [
        (image["seconds"], split)
        for split, image, _ in collection.samples()
        if image.get("capture") == samples[0].image["capture"] and split != SPARE
    ]
    if earlier:
        # Another object in the same recording: a moment that is in a split stays in that one.
        known, names = (np.array(column) for column in zip(*earlier, strict=True))
        near = [set(names[np.abs(known - time) < GAP - 1e-6]) or {"train"} for time in times]
        return [str(splits.pop()) if len(splits) == 1 else SPARE for splits in near]
    objects = {each.name for sample in samples for each in sample.objects if each.segmentation}
    rarest = min((collection.history(collection.category(n)) for n in sorted(objects)), key=len)
    if len(rarest) < CUT_CAPTURES:
        return stretches(times.tolist())
    return [whole_split(sum(rarest.values(), Counter()), len(samples))] * len(samples)


def _entries(
    collection: Collection, journal: Journal, sample: PendingSample, split: str
) -> list[tuple[str, Entry, list[Entry]]]:
    """In train the filtered picture stands for the frame, and the untouched one is spare."""
    found = [each for each in sample.objects if each.segmentation]
    size = sample.image["width"], sample.image["height"]
    masks = [decode_mask(each.segmentation, *size) for each in found]
    truth = GroundTruth(np.array([*map(mask_box, masks)]), [each.name for each in found])
    ids = {name: collection.category(name) for name in truth.names}
    # Any other class may be in the picture unlabelled, as may an object whose mask was dropped.
    missed = {each.name for each in sample.objects if not each.segmentation}
    image = sample.image | {"exhaustive_category_ids": [ids[n] for n in ids if n not in missed]}

    def objects(truth: GroundTruth, masks: list[np.ndarray] | None) -> list[Entry]:
        pairs = zip(annotations_of(truth, masks, ids), found, strict=True)
        return [annotation | {"target": each.target} for annotation, each in pairs]

    untouched = image, objects(truth, masks)
    if split != "train" or sample.filter == NONE:
        return [(split, *untouched)]
    rng = np.random.default_rng([sample.index, *journal.name.encode()])
    frame = filtered(rng, sample.filter, replace(journal.frame(sample), truth=truth, masks=masks))
    if frame is None:
        return [(split, *untouched)]
    assert frame.truth
    name = sample.image["file_name"].replace(".jpg", f"-{sample.filter}.jpg")
    changes = write_pictures(frame, journal.root, name)
    changes |= {"filter": sample.filter, "untouched_file_name": image["file_name"]}
    return [(split, image | changes, objects(frame.truth, frame.masks)), (SPARE, *untouched)]
