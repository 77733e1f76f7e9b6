"""Ultralytics' predict call for YOLO26n on OpenVINO int8. Needs ultralytics, openvino and nncf.

The weights are random, so no box passes its threshold, which favours the peer.
"""

from __future__ import annotations

import os
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from protocol import serve

SHAPES = [(320, 320), (256, 320)]


def main(frames_file: Path) -> None:
    os.chdir(frames_file.parent)
    os.environ.update(
        YOLO_OFFLINE="true",
        YOLO_AUTOINSTALL="false",
        YOLO_CONFIG_DIR=str(Path.cwd()),
        OPENVINO_TELEMETRY_OPTOUT="1",
    )
    from ultralytics import YOLO

    frames = [np.ascontiguousarray(rgb[..., ::-1]) for rgb in np.load(frames_file)]
    for folder in ("images", "labels"):
        Path(folder).mkdir()
    for index, frame in enumerate(frames[:16]):
        cv2.imwrite(f"images/{index}.jpg", frame)
        Path(f"labels/{index}.txt").write_text("0 0.5 0.5 0.5 0.5\n")
    Path("data.yaml").write_text(
        f"path: {Path.cwd()}\ntrain: images\nval: images\nnames: [object]\n"
    )
    calls = {}
    for height, width in SHAPES:
        exported = YOLO("yolo26n.yaml").export(
            format="openvino", int8=True, data="data.yaml", imgsz=[height, width]
        )
        folder = Path(exported).rename(f"{height}_int8_openvino_model")
        predict = YOLO(folder, task="detect").predict
        calls[f"YOLO26n {width}x{height}"] = partial(predict, imgsz=[height, width], verbose=False)
    serve(calls, frames)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
