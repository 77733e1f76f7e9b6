"""The backbone's graph, made once and kept in the cache."""

from __future__ import annotations

from pathlib import Path

from instance_detector_ros.model import BACKBONE_FILE
from roomsight_core.io.cache import cache_folder
from roomsight_core.utils.logs import logger

VERSION = 1  # of the graph, and of how features are made: kept features of another are not used


def backbone_file() -> Path:
    path = cache_folder() / f"backbone-{VERSION}" / BACKBONE_FILE
    if not path.is_file():
        from instance_detector_ros.teaching.exporting import export_backbone

        logger.info("Exporting DINOv2-S, once.")
        export_backbone(path)
    return path
