import numpy as np
import pytest
import torch

from dunet_ros.fast_network import FastDUNet
from dunet_ros.paper_network import PaperDUNet
from roomsight_core.export.graphs import Eager, export
from roomsight_core.inference.runtimes import OnnxRuntime, OpenVino


@pytest.mark.slow
@pytest.mark.parametrize(
    ("network", "shapes"),
    [(FastDUNet, [(192, 320), (320, 256)]), (PaperDUNet, [(320, 320)])],
)
def test_both_runtimes_give_what_torch_gives(tmp_path, network, shapes):
    torch.manual_seed(0)
    network, path = network(2), tmp_path / "float.onnx"
    images = [np.random.default_rng(0).integers(0, 255, (1, *s, 3), np.uint8) for s in shapes]
    with torch.no_grad():
        for module in network.modules():
            module.momentum = 1.0
        network(torch.from_numpy(images[0]))  # gives batch norm its statistics
    export(network, {"image": images[0]}, path)
    for runtime in (OpenVino(path, 0), OnnxRuntime(path, "CPUExecutionProvider")):
        for image in images:
            for got, expected in zip(
                runtime({"image": image}), Eager(network)({"image": image}), strict=True
            ):
                np.testing.assert_allclose(got, expected, atol=1e-3 * np.abs(expected).max())
