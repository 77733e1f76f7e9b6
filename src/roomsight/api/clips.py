"""`open_clip`: any frame of whatever a user points at."""

from __future__ import annotations

from roomsight.api.calls import StrPath, as_path, library_call
from roomsight_core.datasets.folder import Folder
from roomsight_core.datasets.sources import is_stream
from roomsight_core.io.bags.storage import is_bag
from roomsight_core.io.clips import BagClip, Clip, PhotoClip, VideoClip
from roomsight_core.types.errors import InputError


@library_call
def open_clip(source: StrPath | None = None, *, topic: str | None = None) -> Clip:
    """A video, a bag, a photo or a folder of them; or with no `source`, a live camera's `topic`.

    Its `seconds` are its frames' times. `picture(index)` gives the frame's number, its RGB picture,
    shrunk to 1920 pixels at most, and its true width and height.
    """
    if source is None:
        from roomsight_core.ros.live_clip import LiveClip

        return LiveClip(topic or "image")
    if not (path := as_path(source)).exists():
        raise InputError(f"{path}: no such file or folder")
    if is_bag(path):
        return BagClip(path, topic)
    return (
        VideoClip(path)
        if is_stream(path)
        else PhotoClip(Folder(path).images if path.is_dir() else [path])
    )
