from contextlib import closing

import numpy as np

from drone_collector_ros.labelling.refining import refine
from drone_collector_ros.store.collection import create, editing
from drone_collector_ros.store.filter_rates import parse_rates, rotation
from drone_collector_ros.store.journal import Journal, TrackAnnotation
from roomsight_core.datasets.masks import encode_mask
from roomsight_core.types.boxes import mask_box
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import GroundTruth


def red_patch(seconds=0.0):
    rgb, mask = np.full((96, 128, 3), (30, 90, 140), np.uint8), np.zeros((96, 128), np.uint8)
    mask[30:60, 20:44] = 1
    rgb[mask > 0] = 200, 20, 20
    truth = GroundTruth(mask_box(mask), ["x"])
    return Frame(
        rgb, truth=truth, masks=[mask], depth=1000 + 500 * mask.astype("u2"), seconds=seconds
    )


def captured(root, capture, name, count=24, filters=""):
    create(root)
    with closing(Journal(root, capture)) as journal:
        for index, chosen in zip(range(count), rotation(parse_rates(filters)), strict=False):
            frame = red_patch(index / 2)
            seen = TrackAnnotation(target=0, name=name, box=[0, 0, 9, 9], status="tracking")
            seen.segmentation = encode_mask(frame.masks[0])
            journal.add(frame, index, chosen, [seen])


def collected(root, *arguments, **options):
    captured(root, *arguments, **options)
    refine(root, None)
    return placement(root)


def placement(root):
    with editing(root) as collection:
        return {entry.file: entry.split for entry in collection.entries}
