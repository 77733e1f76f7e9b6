"""A trained network as ONNX graphs, float and int8."""

from __future__ import annotations

import contextlib
import io
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from roomsight_core.inference.input_size import Inputs
from roomsight_core.utils.process import no_telemetry, quiet_loggers

OPSET = 17  # the first with LayerNormalization
SMOOTHING = 0.6  # SmoothQuant's alpha; NNCF's 0.95 gives DINOv2 four times the error
WEIGHTED = ("Conv", "Gemm", "MatMul")


class Eager:
    """A network in torch, behind the deployed graph's interface."""

    name = "torch"

    def __init__(self, network: torch.nn.Module) -> None:
        self.network = network

    @torch.no_grad()
    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, ...]:
        device = next(self.network.parameters()).device
        outputs = self.network(*(torch.from_numpy(x).to(device) for x in inputs.values()))
        return tuple(each.cpu().numpy() for each in outputs)


def export(network: torch.nn.Module, example: Inputs, path: Path) -> None:
    """Height and width stay free, so that no time goes on padding a frame of another shape."""
    axes = {name: {1: f"{name}_height", 2: f"{name}_width"} for name in example}
    export_graph(network, example, axes | {"boxes": {0: "count"}, "scores": {0: "count"}}, path)


def export_graph(
    network: torch.nn.Module, example: Inputs, axes: dict[str, dict[int, str]], path: Path
) -> None:
    """`axes` names the free axes of each input, and then of each output."""
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        # Tracing takes about a second, where the dynamo exporter takes far longer.
        torch.onnx.export(
            network.cpu().eval(),
            tuple(map(torch.from_numpy, example.values())),
            path,
            input_names=list(example),
            output_names=[name for name in axes if name not in example],
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )


# NNCF imports torch's extension builder, which remarks on a missing CUDA.
@quiet_loggers("torch.utils.cpp_extension")
@no_telemetry
def quantize(source: Path, calibration: list[Inputs], modules: tuple[str, ...], path: Path) -> None:
    """Only the named `modules`, if there are any."""
    import nncf
    from nncf.quantization import advanced_parameters as advanced

    model = onnx.load(source)
    nodes = model.graph.node
    # The exporter writes a path of modules with slashes, but for the numbers of a list's items.
    prefixes = tuple("/" + re.sub(r"\.(?!\d)", "/", name) + "/" for name in modules) or ""
    wanted = {node.name for node in nodes if node.name.startswith(prefixes)}
    options: dict[str, Any] = {}
    if any(node.op_type == "LayerNormalization" for node in nodes):
        # In a transformer only the linear layers: attention weights are far below 1/255.
        weights = {tensor.name for tensor in model.graph.initializer}
        wanted &= {n.name for n in nodes if n.op_type == "MatMul" and weights.intersection(n.input)}
        smoothing = advanced.AdvancedSmoothQuantParameters(matmul=SMOOTHING)
        options["model_type"] = nncf.ModelType.TRANSFORMER
        options["advanced_parameters"] = advanced.AdvancedQuantizationParameters(
            disable_bias_correction=True,
            smooth_quant_alphas=smoothing,
            # Weights of 7 bits: with 8, AVX2's sums of products saturate.
            overflow_fix=advanced.OverflowFix.ENABLE,
        )
    skipped = sorted({node.name for node in nodes} - wanted | set(_decoding(model.graph)))
    with (
        quiet_loggers("nncf"),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")
        quantized = nncf.quantize(
            model,
            nncf.Dataset(calibration),
            subset_size=len(calibration),
            ignored_scope=nncf.IgnoredScope(skipped, validate=False),
            **options,
        )
    onnx.save(quantized, path)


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
