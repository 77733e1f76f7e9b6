"""A capture's frames before they have labels: an image and a small record each.

Each is written whole, and the record first, so a kill leaves no picture that nothing knows of.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from drone_collector_ros.store.coco_file import Fields
from drone_collector_ros.store.collection import dataset_lock
from drone_collector_ros.store.transaction import Transaction
from roomsight_core.datasets.collected import PENDING, PENDING_SUFFIX, picture_file
from roomsight_core.datasets.writing import image_fields, write_pictures
from roomsight_core.io.atomic import clear_abandoned, write_atomic
from roomsight_core.io.images import read_depth, read_image
from roomsight_core.io.locks import lock
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame

CUT_SHORT, STARTED = "cut_short", "started"
"""Files among the records: a recording has not reached its end; and when its labelling began."""


class TrackAnnotation(BaseModel):
    """One object in one frame."""

    target: int
    name: str
    box: list[float]
    """The user's or the tracker's: x1, y1, x2, y2."""
    status: Literal["drawn", "tracking", "lost", "ambiguous", "untracked"]
    """The last is for a photo that does not continue the one before."""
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
    def untracked(self) -> bool:
        return self.objects[0].status == "untracked"

    @property
    def refined(self) -> bool:
        return all(each.segmentation or each.dropped for each in self.objects)


class CaptureInUse(InputError):
    pass


class Journal:
    """Held by one process at a time, until `close`."""

    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name, self._folder = root, name, root / PENDING / name
        try:
            with dataset_lock(root):
                self._lock = lock(
                    self._folder, partial(self._folder.mkdir, parents=True, exist_ok=True)
                )
        except BlockingIOError as error:
            raise CaptureInUse(f"{self._folder}: in use by another roomsight") from error

    def close(self) -> None:
        try:
            clear_abandoned(self._folder)
            with suppress(OSError):
                self._folder.rmdir()  # only if nothing waits
        finally:
            os.close(self._lock)

    @property
    def cut_short(self) -> bool:
        return (self._folder / CUT_SHORT).exists()

    @property
    def started(self) -> float:
        """The time of day. It decides between two labellings of one object."""
        marker = self._folder / STARTED
        return marker.stat().st_mtime if marker.exists() else 0.0

    @contextmanager
    def recording(self) -> Iterator[None]:
        for name in (CUT_SHORT, STARTED):
            (self._folder / name).touch()
        yield
        (self._folder / CUT_SHORT).unlink()

    def _record(self, index: int) -> Path:
        return self._folder / f"{index:07}{PENDING_SUFFIX}"

    def add(
        self,
        frame: Frame,
        index: int,
        filter: str,
        objects: list[TrackAnnotation],
        heading: float | None = None,
    ) -> PendingSample:
        """A frame that is already there is left as it is."""
        file = picture_file(self.name, index)
        if self._record(index).exists() and (self.root / file).exists():
            return read_pending(self._record(index))
        image = image_fields(frame, file)
        # Captures of one recording share the first part of their names.
        image |= {"capture": self.name.partition("-")[0], "frame": index, "seconds": frame.seconds}
        image |= {} if heading is None else {"heading": round(heading, 1)}
        self.save(sample := PendingSample(image=image, filter=filter, objects=objects))
        write_pictures(frame, self.root, file)
        return sample

    def save(self, sample: PendingSample) -> None:
        write_atomic(self._record(sample.index), sample.model_dump_json().encode())

    def samples(self) -> list[PendingSample]:
        """Those whose picture is there."""
        samples = []
        for path in sorted(self._folder.glob(f"*{PENDING_SUFFIX}")):
            with suppress(FileNotFoundError):
                samples.append(read_pending(path))
        return [each for each in samples if (self.root / each.image["file_name"]).exists()]

    def finish(self, changes: Transaction) -> None:
        """Remove the records, together with the other changes."""
        for path in [
            *self._folder.glob(f"*{PENDING_SUFFIX}"),
            self._folder / CUT_SHORT,
            self._folder / STARTED,
        ]:
            if path.exists():
                changes.delete(path.relative_to(self.root).as_posix())


def read_frame(root: Path, image: Fields) -> Frame:
    """From an entry among COCO's `images`."""
    rgb, depth, camera = (
        read_image(root / image["file_name"]),
        image.get("depth_file_name"),
        image.get("camera_matrix"),
    )
    return Frame(
        rgb,
        depth=read_depth(root / depth) if depth and (root / depth).exists() else None,
        camera=PinholeCamera.from_matrix(camera, rgb.shape[1], len(rgb)) if camera else None,
    )


def read_pending(path: Path) -> PendingSample:
    try:
        return PendingSample.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path}: damaged ({cause(error)}); delete it to go on") from error


def pending_captures(root: Path) -> list[str]:
    return sorted(path.name for path in (root / PENDING).glob("[!.]*") if path.is_dir())
