import numpy as np
import openvino
import torch
from torch import nn

from roomsight_core.export.graphs import export_graph, quantize
from roomsight_core.inference.int8_layers import linear_as_convolution


def test_int8_linear_layers_give_the_same_as_convolutions(tmp_path):
    torch.manual_seed(0)
    network = nn.Sequential(nn.LayerNorm(16), nn.Linear(16, 48), nn.GELU(), nn.Linear(48, 8))
    inputs = {"image": np.random.default_rng(0).normal(size=(2, 30, 16)).astype(np.float32)}
    export_graph(network, inputs, {"image": {1: "count"}, "out": {1: "count"}}, tmp_path / "a.onnx")
    quantize(tmp_path / "a.onnx", [inputs], (), tmp_path / "b.onnx")
    core = openvino.Core()
    linear_as_convolution(model := core.read_model(tmp_path / "b.onnx"))
    kinds = [node.get_type_name() for node in model.get_ordered_ops()]
    assert kinds.count("Convolution") == 2 and "MatMul" not in kinds
    expected = network(torch.from_numpy(inputs["image"])).detach().numpy()
    got = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(inputs)[0]
    np.testing.assert_allclose(got, expected, atol=0.05 * np.abs(expected).max())
