"""A source's frames with their detections drawn on, as a picture, a folder or a video."""

from __future__ import annotations

import mimetypes
from collections.abc import Iterator
from pathlib import Path

from roomsight_core.datasets.folder import Folder
from roomsight_core.datasets.sources import is_stream
from roomsight_core.io.bags.storage import is_bag
from roomsight_core.io.drawing import annotate
from roomsight_core.io.images import HEIF_SUFFIXES, IMAGE_SUFFIXES, write_image
from roomsight_core.io.video import DEFAULT_FPS, VIDEO_CODECS, frame_rate, write_video
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError, argument
from roomsight_core.types.frame import Frame

MEDIA = ("image/", "video/", "text/", "application/json", "application/pdf")
"""A name that ends like a file of these kinds was not meant as a folder's."""


def write_annotated(
    results: Iterator[tuple[Frame, Detections]], source: Path, out: Path, overwrite: bool
) -> None:
    _check_out(source, out, overwrite)
    pictures = ((frame.source, annotate(frame.rgb, found)) for frame, found in results)
    if out.suffix.lower() in VIDEO_CODECS:
        rate = frame_rate(source) if is_stream(source) and not is_bag(source) else DEFAULT_FPS
        write_video((picture for _, picture in pictures), out, rate)
        return
    for index, (name, picture) in enumerate(pictures):
        path = out / f"{index:06}.jpg" if is_stream(source) else _place(Path(name), source, out)
        _check_no_link(path, out)
        write_image(path, picture)


def _place(photo: Path, source: Path, out: Path) -> Path:
    if out.suffix.lower() in IMAGE_SUFFIXES:
        return out
    path = out / photo.relative_to(source if source.is_dir() else source.parent)
    return path.with_name(f"{path.name}.jpg") if path.suffix.lower() in HEIF_SUFFIXES else path


def _check_no_link(path: Path, out: Path) -> None:
    """`out` may be a link to a folder. Any other link leads to a file that is not ours."""
    if path.is_symlink() or path.resolve() != out.resolve() / path.relative_to(out):
        raise InputError(f"{path}: a link, which would lead to another file; choose another name")


def _check_out(source: Path, out: Path, overwrite: bool) -> None:
    ending, there = out.suffix.lower(), out.resolve()
    photos = Folder(source).images if source.is_dir() and not is_bag(source) else []
    originals = [path.resolve() for path in [source, *photos]]
    if there.is_relative_to(originals[0]) or any(path.is_relative_to(there) for path in originals):
        raise InputError(f"{out}: the annotated pictures would land among the originals")
    if ending in IMAGE_SUFFIXES and (source.is_dir() or is_stream(source)):
        raise InputError(f"{out}: one picture cannot hold every frame; give a folder or an .mp4")
    if ending in IMAGE_SUFFIXES or ending in VIDEO_CODECS:
        _check_no_link(out, out)
    elif not out.is_dir() and (mimetypes.guess_type(out.name)[0] or "").startswith(MEDIA):
        raise InputError(
            f"{out}: cannot write {ending}; give a folder, a picture, or {', '.join(VIDEO_CODECS)}"
        )
    if not overwrite and (out.is_file() or (out.is_dir() and any(out.iterdir()))):
        raise InputError(
            f"{out}: already exists; add {argument('overwrite', True)} to write over it"
        )
    for photo in () if ending in VIDEO_CODECS else photos:
        _check_no_link(_place(photo, source, out), out)
