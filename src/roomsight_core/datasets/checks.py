"""A label checked against its image."""

from __future__ import annotations

import unicodedata
from pathlib import Path

import numpy as np

from roomsight_core import boxes
from roomsight_core.datasets.dataset import Sample
from roomsight_core.datasets.labels import Label
from roomsight_core.detections import Detections
from roomsight_core.errors import InputError
from roomsight_core.images import inspect_image

# From the stored picture to the upright one, in fractions of the image, for the EXIF
# orientations that swap width and height.
TURNS = {
    5: np.array([[0, 1, 0], [1, 0, 0]]),
    6: np.array([[0, -1, 1], [1, 0, 0]]),
    7: np.array([[0, -1, 1], [-1, 0, 1]]),
    8: np.array([[0, 1, 0], [-1, 0, 1]]),
}


def class_name(text: str) -> str:
    return unicodedata.normalize("NFC", text)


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
    truth = Detections.of([(box, score, class_name(name)) for box, score, name in label.rows])
    seen = (1, 1) if label.normalised else label.size or size
    if seen and len(truth):
        fractions = truth.boxes.astype(float) / (seen * 2)
        sound = np.isfinite(fractions).all(1) & (boxes.areas(boxes.clip(fractions, 1, 1)) > 0)
        for (box, _, name), is_sound in zip(truth, sound, strict=True):
            where = f"{label.source}: {label.image_name}: box {[round(side, 3) for side in box]}"
            if not is_sound:
                faults.append(f"{where} is empty, inside out or outside the image")
            elif not name:
                faults.append(f"{where} has no class name")
        fractions = boxes.clip(np.nan_to_num(fractions), 1, 1)
        if turn is not None:
            fractions = boxes.transform(fractions, turn)
        truth = truth.with_boxes(fractions * ((width, height) * 2))
    image = label.image or Path(label.image_name)
    sample = Sample(image, width, height, truth, label.depth, usable=not faults)
    return sample, [f"{fault}; the image is left out" for fault in faults]


def _upright_size(label: Label, image: Path) -> tuple[tuple[int, int], np.ndarray | None]:
    """Also the turn that the boxes need, if they were drawn by a tool that ignores EXIF."""
    stored, orientation = inspect_image(image)
    upright = stored[::-1] if orientation in TURNS else stored
    if label.size is None or _same_shape(label.size, upright):
        return upright, None
    if _same_shape(label.size, stored):
        return upright, TURNS[orientation]
    raise InputError(
        "{}: drawn on a {}x{} picture, but {} is {}x{}".format(
            label.source, *label.size, image, *upright
        )
    )


def _same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) < 0.02
