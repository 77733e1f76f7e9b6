"""Show a robot an object, and find it again: `label`, `teach`, `evaluate`, `Detector`, `draw`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from object_map_ros.object_map import ObjectMap as ObjectMap
    from roomsight.api.bags import make_bag as make_bag
    from roomsight.api.clips import open_clip as open_clip
    from roomsight.api.collecting import collect as collect
    from roomsight.api.collecting import download as download
    from roomsight.api.collecting import label as label
    from roomsight.api.collecting import refine as refine
    from roomsight.api.corrections import reject as reject
    from roomsight.api.datasets import dataset_info as dataset_info
    from roomsight.api.demonstration import demo as demo
    from roomsight.api.detection import detect as detect
    from roomsight.api.detector import Detector as Detector
    from roomsight.api.editing import dataset_catalogue as dataset_catalogue
    from roomsight.api.editing import dataset_relabel as dataset_relabel
    from roomsight.api.editing import dataset_remove as dataset_remove
    from roomsight.api.editing import dataset_remove_frames as dataset_remove_frames
    from roomsight.api.editing import dataset_rename as dataset_rename
    from roomsight.api.editing import dataset_undo as dataset_undo
    from roomsight.api.evaluation import evaluate as evaluate
    from roomsight.api.mapping import make_map as make_map
    from roomsight.api.pictures import draw as draw
    from roomsight.api.pictures import read_image as read_image
    from roomsight.api.replaying import replay as replay
    from roomsight.api.segmenting import segment as segment
    from roomsight.api.serving import serve as serve
    from roomsight.api.teaching import teach as teach
    from roomsight.api.training import train as train
    from roomsight_core.types.detections import Detections as Detections
    from roomsight_core.types.errors import InputError as InputError

__version__ = "0.3.0"

# Imported on first use, so that the command starts without NumPy and OpenCV.
_HOMES = {
    "Detector": "roomsight.api.detector",
    "Detections": "roomsight_core.types.detections",
    "InputError": "roomsight_core.types.errors",
    "label": "roomsight.api.collecting",
    "refine": "roomsight.api.collecting",
    "collect": "roomsight.api.collecting",
    "download": "roomsight.api.collecting",
    "dataset_info": "roomsight.api.datasets",
    "dataset_catalogue": "roomsight.api.editing",
    "dataset_rename": "roomsight.api.editing",
    "dataset_remove": "roomsight.api.editing",
    "dataset_remove_frames": "roomsight.api.editing",
    "dataset_relabel": "roomsight.api.editing",
    "dataset_undo": "roomsight.api.editing",
    "segment": "roomsight.api.segmenting",
    "open_clip": "roomsight.api.clips",
    "serve": "roomsight.api.serving",
    "teach": "roomsight.api.teaching",
    "reject": "roomsight.api.corrections",
    "train": "roomsight.api.training",
    "evaluate": "roomsight.api.evaluation",
    "detect": "roomsight.api.detection",
    "make_map": "roomsight.api.mapping",
    "ObjectMap": "object_map_ros.object_map",
    "make_bag": "roomsight.api.bags",
    "replay": "roomsight.api.replaying",
    "demo": "roomsight.api.demonstration",
    "draw": "roomsight.api.pictures",
    "read_image": "roomsight.api.pictures",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'roomsight' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
