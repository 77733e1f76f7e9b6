"""SAM where it runs quickest: in torch on a GPU, or else as graphs that are kept in the cache."""

from __future__ import annotations

import hashlib
from pathlib import Path

from roomsight_core.inference.runtimes import FixedShapeGraph, gains_from_int8, may_use_gpu
from roomsight_core.io.cache import cache_folder
from roomsight_core.pretrained.hub import WEIGHTS_FILE, hub_file
from roomsight_core.pretrained.sam import Sam
from roomsight_core.types.errors import InputError, argument
from roomsight_core.utils.logs import logger

REPOSITORY, CONFIG_FILE = "facebook/sam2.1-hiera-tiny", "config.json"
VERSION = 1  # of the graphs
NETWORKS = ("embed", "from_box", "from_memory", "memorise")


def sam_files(folder: Path | None = None) -> tuple[Path, Path]:
    """The model's settings and weights: in `folder`, or else from the hub."""
    config, weights = (
        folder / name
        if folder
        else Path(hub_file(REPOSITORY, name, f"give {argument('sam', 'FOLDER')}"))
        for name in (CONFIG_FILE, WEIGHTS_FILE)
    )
    if not (config.is_file() and weights.is_file()):
        raise InputError(f"{folder}: it must hold SAM 2's {CONFIG_FILE} and {WEIGHTS_FILE}")
    return config, weights


def sam_graphs(config: Path, weights: Path) -> Path:
    """Their folder. They are exported if these files have not been before."""
    int8, status = gains_from_int8(), weights.stat()
    source = config.read_bytes() + f"{status.st_size} {status.st_mtime_ns} {int8}".encode()
    folder = cache_folder() / f"sam-{VERSION}-{hashlib.sha256(source).hexdigest()[:16]}"
    if not folder.is_dir():
        from roomsight_core.pretrained.sam_export import export_sam
        from roomsight_core.pretrained.sam_networks import sam_networks

        networks = sam_networks(config, weights)
        logger.info("Exporting SAM, once.")
        export_sam(networks, int8, folder)
    return folder


def load_sam(folder: Path | None, device: str) -> Sam:
    files = sam_files(folder)
    if may_use_gpu(device):
        from roomsight_core.export.graphs import Eager
        from roomsight_core.pretrained.device import training_device
        from roomsight_core.pretrained.sam_networks import sam_networks

        if (place := training_device(device)).type == "cuda":
            return Sam({name: Eager(each.to(place)) for name, each in sam_networks(*files).items()})
    graphs = sam_graphs(*files)
    return Sam({name: FixedShapeGraph(graphs / f"{name}.onnx") for name in NETWORKS})
