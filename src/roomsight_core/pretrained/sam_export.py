"""SAM's networks as ONNX graphs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from torch import nn

from roomsight_core.augment.clutter import clutter
from roomsight_core.export.graphs import Eager, export_graph, quantize
from roomsight_core.inference.input_size import Inputs
from roomsight_core.io.atomic import staged
from roomsight_core.pretrained.sam import Memory, Sam

FLOAT_BLOCKS, MAX_BLOCKS = 3, 48  # of the encoder: its first ones give a mask its edges
QUANTIZED = {
    "embed": tuple(f"encoder.backbone.blocks.{n}" for n in range(FLOAT_BLOCKS, MAX_BLOCKS)),
    "from_memory": ("attention",),
    "memorise": ("encoder.memory_fuser",),
}
CALIBRATION_PICTURES = 4


def export_sam(networks: dict[str, nn.Module], int8: bool, folder: Path) -> None:
    inputs = _example_inputs(networks, CALIBRATION_PICTURES if int8 else 1)
    with staged(folder) as fresh:
        fresh.mkdir()
        for name, network in networks.items():
            path, outputs = fresh / f"{name}.onnx", network.outputs
            export_graph(network, inputs[name][0], {each: {} for each in outputs}, path)  # type: ignore[union-attr]
            if int8 and name in QUANTIZED:
                quantize(path, inputs[name], QUANTIZED[name], path)


def _example_inputs(networks: dict[str, nn.Module], count: int) -> dict[str, list[Inputs]]:
    """What each network is given while the middles of generated pictures are labelled."""
    given = defaultdict(list)

    def recorded(name: str, inputs: Inputs) -> Sequence[np.ndarray]:
        given[name].append(inputs)
        return Eager(networks[name])(inputs)

    sam = Sam({name: partial(recorded, name) for name in networks})
    memories: list[Memory] = []
    for each in clutter(np.random.default_rng(0), count)[0]:
        size = np.array(each.frame.size * 2)
        view = sam.embed(each.frame.rgb, size * [0, 0, 1, 1])
        prediction = sam.from_box(view, size * [0.25, 0.25, 0.75, 0.75])[0]
        memories.insert(0, sam.encode_memory(view, prediction.logits > 0, prediction))
        sam.from_memory(view, memories)
    return given
