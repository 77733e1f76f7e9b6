"""A label checked against its image."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from roomsight_core.datasets.dataset import Sample
from roomsight_core.datasets.labels import Label, class_name
from roomsight_core.io.images import inspect_image, read_aligned_depth
from roomsight_core.types import boxes
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import same_aspect
from roomsight_core.types.errors import InputError
from roomsight_core.types.ground_truth import Annotation, GroundTruth

# From the stored picture to the upright one, in fractions of the image, for the EXIF
# orientations that swap width and height.
TURNS = {
    5: np.array([[0, 1, 0], [1, 0, 0]]),
    6: np.array([[0, -1, 1], [1, 0, 0]]),
    7: np.array([[0, -1, 1], [-1, 0, 1]]),
    8: np.array([[0, 1, 0], [-1, 0, 1]]),
}


def checked(label: Label) -> tuple[Sample, list[str]]:
    """The sample, and what is wrong with it. One bad box makes the whole image unusable, since
    the object would otherwise be taught as background."""
    faults = list(label.faults)
    size, turn = label.size, None
    try:
        if label.image:
            size, turn = _upright_size(label, label.image)
        elif not faults:
            faults.append(f"{label.source}: its image {label.image_name} is missing")
    except InputError as error:
        faults.append(str(error))
    width, height = size or (1, 1)
    truth = GroundTruth.of(row._replace(name=class_name(row.name)) for row in label.rows)
    seen = (1, 1) if label.normalised else label.size or size
    if seen and truth.names:
        fractions = truth.boxes.astype(float) / (seen * 2)
        sound = np.isfinite(fractions).all(1) & (boxes.areas(boxes.clip(fractions, 1, 1)) > 0)
        for (box, name, _), is_sound in zip(truth, sound, strict=True):
            where = f"{label.source}: {label.image_name}: box {[round(side, 3) for side in box]}"
            if not is_sound:
                faults.append(f"{where} is empty, inside out or outside the image")
            elif not name:
                faults.append(f"{where} has no class name")
        fractions = boxes.clip(np.nan_to_num(fractions), 1, 1)
        if turn is not None:
            fractions = boxes.transform(fractions, turn)
        truth = truth.with_boxes(fractions * ((width, height) * 2))
    problems, depth = [f"{fault}; the image is left out" for fault in faults], label.depth
    try:
        if depth and not faults:
            read_aligned_depth(depth, (width, height))
    except InputError as error:
        problems, depth = [f"{error}; the image is used without depth"], None
    if label.exhaustive is not None:
        truth = replace(truth, exhaustive=frozenset(map(class_name, label.exhaustive)))
    masked = depth or label.exhaustive is not None
    rejected = None
    if label.rejected and truth.exhaustive:
        x, y, across, down = label.rejected
        rejected = Annotation([x, y, x + across, y + down], min(truth.exhaustive))
    sample = Sample(
        label.image or Path(label.image_name),
        width,
        height,
        truth,
        depth,
        _camera(label, (width, height)),
        [label.segmentations.get(row) for row in range(len(label.rows))] if masked else None,
        label.capture,
        label.mirrored,
        rejected,
        usable=not faults,
    )
    return sample, problems


def _upright_size(label: Label, image: Path) -> tuple[tuple[int, int], np.ndarray | None]:
    """Also the turn that the boxes need, if they were drawn by a tool that ignores EXIF."""
    stored, orientation = inspect_image(image)
    upright = stored[::-1] if orientation in TURNS else stored
    if label.size is None or same_aspect(label.size, upright):
        return upright, None
    if same_aspect(label.size, stored):
        return upright, TURNS[orientation]
    raise InputError(
        "{}: drawn on a {}x{} picture, but {} is {}x{}".format(
            label.source, *label.size, image, *upright
        )
    )


def _camera(label: Label, size: tuple[int, int]) -> PinholeCamera | None:
    camera = PinholeCamera.from_matrix(label.camera or np.zeros(9), *(label.size or size))
    return camera and camera.resized(*size)
