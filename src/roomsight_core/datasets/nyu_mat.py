"""NYUv2's official `nyu_depth_v2_labeled.mat`, unpacked once into the user's cache as COCO."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from roomsight_core.datasets.writing import write_split
from roomsight_core.io.atomic import staged
from roomsight_core.io.cache import cache_folder
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import as_metres
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import Annotation, GroundTruth
from roomsight_core.utils.logs import logger, progress

FILE_NAME = "nyu_depth_v2_labeled.mat"
SPLITS = {"train": "trainNdxs", "test": "testNdxs"}
# The colour camera's calibration, from the dataset's toolbox.
CAMERA = PinholeCamera(
    np.array([[518.858, 0, 325.582], [0, 519.470, 253.736], [0, 0, 1]]), 640, 480
)


def unpacked(root: Path) -> Path:
    """Where `root`'s dataset is: `root` itself, unless it is or holds the .mat file."""
    path = root if root.suffix == ".mat" else root / FILE_NAME
    if not path.is_file():
        return root
    splits = path.with_name("splits.mat")
    if not splits.is_file():
        raise InputError(f"{path}: put the official splits.mat beside it")
    identity = [
        (file.resolve(), file.stat().st_size, file.stat().st_mtime) for file in (path, splits)
    ]
    folder = cache_folder() / hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]
    if not folder.exists():
        logger.info(f"Unpacking {path} into {folder}, once.")
        with staged(folder) as fresh:
            _unpack(path, splits, fresh)
    return folder


def _unpack(path: Path, splits: Path, folder: Path) -> None:
    import h5py
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        lists = loadmat(splits)
        numbers = {split: lists[name].ravel().astype(int) for split, name in SPLITS.items()}
    except (MatReadError, ValueError, KeyError, IndexError) as error:
        raise InputError(f"{splits}: not NYUv2's list of splits: {cause(error)}") from error
    try:
        with h5py.File(path) as file:
            names = [
                "".join(map(chr, file[entry][()].ravel())) for entry in file["names"][()].ravel()
            ]
            for split, chosen in numbers.items():
                frames = progress(_frames(file, chosen - 1, names), "Unpacking", len(chosen))
                write_split(frames, names, folder / split, ".png")
    except (OSError, KeyError, IndexError) as error:
        raise InputError(f"{path}: could not be unpacked: {cause(error)}") from error


def _frames(file: Any, indices: np.ndarray, names: list[str]) -> Iterator[Frame]:
    for index in indices:
        # MATLAB stores columns first, and counts classes from 1, with 0 for unlabelled.
        rgb, depth, labels, instances = (
            np.ascontiguousarray(file[name][index].T)
            for name in ("images", "depths", "labels", "instances")
        )
        objects = labels.astype(np.int32) * 256 + instances
        rows, masks = [], []
        for code in np.unique(objects[labels > 0]):
            masks.append(objects == code)
            xs, ys = (np.flatnonzero(masks[-1].any(axis)) for axis in (0, 1))
            rows.append(Annotation([xs[0], ys[0], xs[-1] + 1, ys[-1] + 1], names[code // 256 - 1]))
        yield Frame(rgb, "", GroundTruth.of(rows), as_metres(depth), CAMERA, masks)
