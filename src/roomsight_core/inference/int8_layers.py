"""Int8 linear layers as 1 x 1 convolutions.

With only AVX2, OpenVINO multiplies int8 matrices no faster than float ones, but its int8
convolution is twice as fast.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np


class _Dequantized(NamedTuple):
    """ONNX's DequantizeLinear as OpenVINO reads it: (source - zero) * scale."""

    source: Any
    zero: np.ndarray
    scale: np.ndarray


def linear_as_convolution(model: Any) -> None:
    """Rewrites an OpenVINO model's int8 layers that map batch x ... x channels."""
    for node in model.get_ordered_ops():
        if node.get_type_name() != "MatMul" or len(node.get_output_partial_shape(0)) < 3:
            continue
        tokens, weights = (_dequantized(each.get_node()) for each in node.input_values())
        if not tokens or not weights or weights.zero.any():
            continue
        kinds = tokens.source.get_type_name(), weights.source.get_type_name()
        if kinds == ("FakeQuantize", "Constant"):
            result = _convolution(tokens, weights)
            for consumer in node.output(0).get_target_inputs():
                consumer.replace_source_output(result.output(0))
    model.validate_nodes_and_infer_types()


def _convolution(tokens: _Dequantized, weights: _Dequantized) -> Any:
    from openvino import opset13 as ops

    matrix, levels = weights.source.data, np.iinfo(tokens.zero.dtype)
    kernel = ops.multiply(
        ops.convert(ops.constant(matrix.T[:, :, None, None].copy()), np.float32),
        ops.constant(weights.scale.reshape(-1, 1, 1, 1)),
    )
    low, high = (
        ops.constant(np.float32((level - tokens.zero.item()) * tokens.scale.item()))
        for level in (levels.min, levels.max)
    )
    # In memory the channels stay last, so for a fixed shape the two transposes cost nothing.
    rows = ops.reshape(tokens.source.input_value(0), [1, -1, 1, len(matrix)], False)
    picture = ops.fake_quantize(ops.transpose(rows, [0, 3, 1, 2]), low, high, low, high, 256)
    mapped = ops.convolution(picture, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    leading = ops.slice(ops.shape_of(tokens.source.input_value(0)), [0], [-1], [1])
    shape = ops.concat([leading, ops.constant(np.array([matrix.shape[1]]))], 0)
    return ops.reshape(ops.transpose(mapped, [0, 2, 3, 1]), shape, False)


def _dequantized(node: Any) -> _Dequantized | None:
    if node.get_type_name() != "Multiply":
        return None
    difference, scale = _inputs(node)
    if difference.get_type_name() != "Subtract":
        return None
    source, zero = _inputs(difference)
    if {zero.get_type_name(), scale.get_type_name()} != {"Constant"} or zero.data.itemsize != 1:
        return None
    return _Dequantized(source, zero.data, scale.data)


def _inputs(node: Any) -> list[Any]:
    """Looking past changes of type and shape."""
    sources = []
    for each in node.input_values():
        while each.get_node().get_type_name() in ("Convert", "Reshape"):
            each = each.get_node().input_value(0)
        sources.append(each.get_node())
    return sources
