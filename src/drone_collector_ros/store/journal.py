"""A capture's frames before they have labels: an image and a small record each.

The record is written last and whole, so a kill or a full disk leaves every earlier frame sound.
"""

from __future__ import annotations

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from roomsight_core.datasets.collected import PENDING, PENDING_SUFFIX
from roomsight_core.datasets.writing import write_pictures
from roomsight_core.io.atomic import write_atomic
from roomsight_core.io.images import read_depth, read_image
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame

IMAGES = "images"
CUT_SHORT = "cut_short"


class TrackAnnotation(BaseModel):
    """One object in one frame."""

    target: int
    name: str
    box: list[float]
    """The user's or the tracker's: x1, y1, x2, y2."""
    status: Literal["drawn", "tracking", "lost", "ambiguous"]
    segmentation: dict[str, Any] | None = None
    dropped: str | None = None
    """Why refining gave it no mask."""

    @property
    def sure(self) -> bool:
        return self.status in ("drawn", "tracking")


class PendingSample(BaseModel):
    image: dict[str, Any]
    """Its entry among COCO's `images`, so far with no id."""
    filter: str
    objects: list[TrackAnnotation]

    @property
    def index(self) -> int:
        return self.image["frame"]

    @property
    def refined(self) -> bool:
        return all(each.segmentation or each.dropped for each in self.objects)


class CaptureInUse(InputError):
    pass


class Journal:
    """Held by one process at a time, until `close`."""

    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name, self._folder = root, name, root / PENDING / name
        self._folder.mkdir(parents=True, exist_ok=True)
        self._lock = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            os.close(self._lock)
            raise CaptureInUse(f"{self._folder}: in use by another roomsight") from error

    def close(self) -> None:
        with suppress(OSError):
            self._folder.rmdir()  # only if nothing was saved
        os.close(self._lock)

    @property
    def cut_short(self) -> bool:
        """Whether a recording was stopped before its end."""
        return (self._folder / CUT_SHORT).exists()

    @contextmanager
    def recording(self) -> Iterator[None]:
        (self._folder / CUT_SHORT).touch()
        yield
        (self._folder / CUT_SHORT).unlink()

    def _record(self, index: int) -> Path:
        return self._folder / f"{index:07}{PENDING_SUFFIX}"

    def add(self, frame: Frame, index: int, filter: str, objects: list[TrackAnnotation]) -> None:
        """A frame that is already there is left as it is."""
        if self._record(index).exists():
            return
        image = write_pictures(frame, self.root, f"{IMAGES}/{self.name}/{self.name}-{index:07}.jpg")
        # Captures of one recording share the first part of their names.
        image |= {"capture": self.name.partition("-")[0], "frame": index, "seconds": frame.seconds}
        self.save(PendingSample(image=image, filter=filter, objects=objects))

    def save(self, sample: PendingSample) -> None:
        write_atomic(self._record(sample.index), sample.model_dump_json().encode())

    def samples(self) -> list[PendingSample]:
        return [read_pending(path) for path in sorted(self._folder.glob(f"*{PENDING_SUFFIX}"))]

    def frame(self, sample: PendingSample) -> Frame:
        image = sample.image
        depth, camera = image.get("depth_file_name"), image.get("camera_matrix")
        return Frame(
            read_image(self.root / image["file_name"]),
            depth=read_depth(self.root / depth) if depth else None,
            camera=PinholeCamera.from_matrix(camera, image["width"], image["height"])
            if camera
            else None,
        )

    def finish(self, used: set[str]) -> None:
        """Remove the records, and this capture's pictures that are not among the `used` files."""
        # The records go first and at once: a half of them would pass for a shorter capture.
        gone = self._folder.rename(self._folder.with_name(f".{self.name}.{os.getpid()}"))
        shutil.rmtree(gone)
        for path in (self.root / IMAGES / self.name).glob("*.*"):
            if path.is_file() and path.relative_to(self.root).as_posix() not in used:
                path.unlink()


def read_pending(path: Path) -> PendingSample:
    try:
        return PendingSample.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path}: damaged ({cause(error)}); delete it to go on") from error


def pending_captures(root: Path) -> list[str]:
    return sorted(path.name for path in (root / PENDING).glob("[!.]*") if path.is_dir())
