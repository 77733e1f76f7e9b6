"""Telling an object that is labelled again from a second object in the same frames."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from drone_collector_ros.store.coco_file import Entry, Instance
from roomsight_core.datasets.masks import decode_mask
from roomsight_core.types.boxes import iou, mask_box

SAME_OBJECT_IOU = 0.5
NEAR_SECONDS = 0.3  # with no frame in common, frames this close are compared


class Track(NamedTuple):
    """One drawn box's labels."""

    id: str
    name: str
    labelled_at: float

    @classmethod
    def of(cls, entry: Entry, instance: Instance) -> Track:
        fields = instance.fields
        if "target" not in fields and sum(each.name == instance.name for each in entry.objects) > 1:
            # Another tool dropped what told such objects apart, so each label is on its own.
            return cls(f"{entry.file}:{fields.get('id')}", instance.name, 0.0)
        made_here = track_id(Path(entry.file).parent.name, fields.get("target", 0))
        return cls(fields.get("track", made_here), instance.name, fields.get("labelled_at", 0.0))

    def claim(self, instance: Instance) -> None:
        instance.name = self.name
        instance.fields = instance.fields | {"track": self.id, "labelled_at": self.labelled_at}


def track_id(capture: str, target: int) -> str:
    return f"{capture}:{target}"


def mask_of(instance: Instance, size: tuple[int, int]) -> np.ndarray:
    """Its box, filled, if it has no mask or the user has moved the box off it."""
    box = instance.box.round().astype(int).clip(0)
    if segmentation := instance.fields.get("segmentation"):
        mask = decode_mask(segmentation, *size)
        if mask.shape[::-1] == size and np.abs(mask_box(mask) - box).max() <= 1:
            return mask
    mask = np.zeros(size[::-1], np.uint8)
    mask[box[1] : box[3], box[0] : box[2]] = 1
    return mask


def same_object(first: Instance, second: Instance, size: tuple[int, int]) -> bool:
    """Masks decide where both have one: an object in front of another shares its box."""
    overlap = iou(first.box, second.box)
    if not (overlap and all(each.fields.get("segmentation") for each in (first, second))):
        return overlap > SAME_OBJECT_IOU
    ours, theirs = mask_of(first, size), mask_of(second, size)
    return cv2.countNonZero(ours & theirs) > SAME_OBJECT_IOU * cv2.countNonZero(ours | theirs)


def earlier_tracks(new: list[tuple[Entry, Instance]], old: dict[int, Entry]) -> set[Track]:
    """The tracks that `new`, one track's labels, lies on in most of the frames that both label.

    `old` are the recording's unfiltered entries, by frame.
    """
    pairs = [
        (entry, instance, old[entry.image["frame"]])
        for entry, instance in new
        if entry.image["frame"] in old
    ]
    if not pairs and (timed := [each for each in old.values() if "seconds" in each.image]):
        times = np.array([each.image["seconds"] for each in timed])
        for entry, instance in new:
            gaps = np.abs(times - entry.image["seconds"])
            pairs += [(entry, instance, timed[gaps.argmin()])] if gaps.min() <= NEAR_SECONDS else []
    votes = Counter[Track]()
    for entry, instance, known in pairs:
        size = entry.image["width"], entry.image["height"]
        same = {
            Track.of(known, each) for each in known.objects if same_object(instance, each, size)
        }
        votes.update(same)
        votes.subtract({Track.of(known, each) for each in known.objects} - same)
    return {track for track, count in votes.items() if count > 0}
