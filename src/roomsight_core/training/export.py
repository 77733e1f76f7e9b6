"""A trained network as ONNX graphs, float and int8."""

from __future__ import annotations

import contextlib
import io
import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch

from roomsight_core.inference.input_size import InputSize

OPSET = 17
WEIGHTED = ("Conv", "Gemm", "MatMul")


class Eager:
    """A network in torch, behind the deployed graph's interface."""

    name = "torch"

    def __init__(self, network: torch.nn.Module) -> None:
        self.network = network

    @torch.no_grad()
    def __call__(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        device = next(self.network.parameters()).device
        boxes, scores = self.network(torch.from_numpy(image).to(device))
        return boxes.cpu().numpy(), scores.cpu().numpy()


def export(network: torch.nn.Module, size: InputSize, path: Path) -> None:
    """Height and width stay free, so that no time goes on padding a frame of another shape."""
    side = size.rounded(size.long_side)
    axes = {"image": {1: "height", 2: "width"}, "boxes": {0: "count"}, "scores": {0: "count"}}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Tracing takes under a second, where the dynamo exporter takes much of the minute allowed.
        torch.onnx.export(
            network.cpu().eval(),
            (torch.zeros(1, side, side, 3, dtype=torch.uint8),),
            path,
            input_names=["image"],
            output_names=["boxes", "scores"],
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )


def quantise(source: Path, calibration: list[np.ndarray], path: Path) -> None:
    import nncf

    nncf.set_log_level(logging.ERROR)
    model = onnx.load(source)
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        quantised = nncf.quantize(
            model,
            nncf.Dataset([{"image": image} for image in calibration]),
            subset_size=len(calibration),
            ignored_scope=nncf.IgnoredScope(names=_decoding(model.graph), validate=False),
        )
    onnx.save(quantised, path)


def _decoding(graph: onnx.GraphProto) -> list[str]:
    """The nodes after the last weighted layers. In 8 bits they would round boxes and scores."""
    feeds_a_layer: set[str] = set()
    names = []
    for node in reversed(graph.node):
        if node.op_type in WEIGHTED or feeds_a_layer.intersection(node.output):
            feeds_a_layer.update(node.input)
        else:
            names.append(node.name)
    return names
