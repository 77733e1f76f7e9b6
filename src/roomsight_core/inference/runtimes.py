"""The engines that run a graph: OpenVINO on a CPU, ONNX Runtime on CUDA.

A graph takes `InputSize.inputs`, and gives `scores` (N x classes) and `boxes` in the input image's
pixels: N x 4, or N x classes x 4 where each class has a box of its own.
"""

from __future__ import annotations

import os
import timeit
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from roomsight_core.inference.input_size import Inputs
from roomsight_core.inference.int8_layers import linear_as_convolution
from roomsight_core.types.errors import InputError, cause
from roomsight_core.utils.logs import logger
from roomsight_core.utils.process import no_telemetry

DEVICES = ("auto", "cpu", "cuda")
CUDA = "CUDAExecutionProvider"
GPU_DEVICES = ("/dev/nvidiactl", "/dev/dxg", "/dev/nvhost-gpu")  # Linux, WSL2 and Jetson
MAX_SHAPES = 8  # compiled graphs kept, one for each shape of input
ONE_THREAD_SECONDS = 0.004
"""A network this quick keeps to one thread: waking others costs about what they save."""
EVERY_CORE = 0  # OpenVINO's value for it


class Runtime(Protocol):
    name: str

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        """Boxes and scores, which the next call may overwrite."""


class OpenVino:
    name = "OpenVINO on CPU"

    @no_telemetry
    def __init__(self, graph: Path, threads: int) -> None:
        import openvino

        self._core = openvino.Core()
        try:
            self._model = self._core.read_model(graph)
        except RuntimeError as error:
            raise InputError(f"{graph}: damaged, or not an ONNX graph") from error
        if not _has_bf16(self._core):
            linear_as_convolution(self._model)
        self._threads = threads or None
        self._requests: dict[tuple[int, ...], Any] = {}

    def _request(self, inputs: Inputs, threads: int) -> Any:
        """Fixing the shape folds the anchors to constants and lets the kernels be specialised."""
        model = self._model.clone()
        model.reshape({name: list(array.shape) for name, array in inputs.items()})
        # The default, bf16 where there is one, would round box corners to whole pixels.
        settings = _settings("f32", threads)
        request = self._core.compile_model(model, "CPU", settings).create_infer_request()
        request.infer(inputs)
        return request

    def _compile(self, inputs: Inputs) -> Any:
        if len(self._requests) == MAX_SHAPES:
            del self._requests[next(iter(self._requests))]
        request = self._request(inputs, 1 if self._threads is None else self._threads)
        if self._threads is None:
            quick = min(timeit.repeat(request.infer, number=1, repeat=2)) < ONE_THREAD_SECONDS
            self._threads = 1 if quick else EVERY_CORE
            if not quick:
                del request
                request = self._request(inputs, EVERY_CORE)
        self._requests[inputs["image"].shape] = request
        return request

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        request = self._requests.get(inputs["image"].shape) or self._compile(inputs)
        boxes, scores = request.infer(inputs, share_inputs=True, share_outputs=True).to_tuple()
        return boxes, scores


class OnnxRuntime:
    @no_telemetry
    def __init__(self, graph: Path, provider: str) -> None:
        import onnxruntime

        # CUDA's libraries, where they came as wheels. JetPack's builds are older, and need none.
        if provider == CUDA and hasattr(onnxruntime, "preload_dlls"):
            onnxruntime.preload_dlls()
        try:
            self._session = onnxruntime.InferenceSession(graph, providers=[provider])
        except Exception as error:  # Its own kinds share no other base.
            raise InputError(f"{graph}: ONNX Runtime cannot load it: {cause(error)}") from error
        self.started = self._session.get_providers()[0] == provider
        """False if it fell back to the CPU, as it does when the driver is too old."""
        self.name = f"ONNX Runtime on {self._session.get_providers()[0]}"

    def __call__(self, inputs: Inputs) -> Any:
        return tuple(self._session.run(None, inputs))


class FreeShapeGraph:
    """A graph with one input, `image`, and one output, compiled once for every shape.

    A transformer gains little from a fixed shape, and each compiled copy would hold its weights.
    """

    @no_telemetry
    def __init__(self, graph: Path, device: str, threads: int) -> None:
        self._gpu = cuda_runtime(graph, device)
        if self._gpu:
            self.name = self._gpu.name
            return
        import openvino

        core = openvino.Core()
        settings = _settings("bf16" if _has_bf16(core) else "f32", threads)
        try:
            self._request = core.compile_model(graph, "CPU", settings).create_infer_request()
        except RuntimeError as error:
            raise InputError(f"{graph}: missing, damaged, or not an ONNX graph") from error
        self.name = OpenVino.name

    def __call__(self, images: np.ndarray) -> np.ndarray:
        inputs = {"image": images}
        return self._gpu(inputs)[0] if self._gpu else self._request.infer(inputs)[0]


def _has_bf16(core: Any) -> bool:
    # OpenVINO heeds this limit, but goes on naming the processor's own capabilities.
    held = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper().startswith(("AVX2", "SSE"))
    return "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES") and not held


def _settings(precision: str, threads: int) -> dict[str, Any]:
    return {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": precision,
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_CPU_PINNING": False,
    }


def cuda_runtime(graph: Path, device: str) -> OnnxRuntime | None:
    """None if the graph is to run on the CPU."""
    if not uses_cuda(device):
        return None
    if (gpu := OnnxRuntime(graph, CUDA)).started:
        return gpu
    if device == "cuda":
        raise InputError("ONNX Runtime could not start CUDA; its own message above says why")
    logger.warning("ONNX Runtime could not start CUDA, so the model runs on the CPU")
    return None


def check_device(device: str) -> None:
    if device not in DEVICES:
        raise InputError(f"there is no device {device!r}; the choices are {', '.join(DEVICES)}")


def uses_cuda(device: str) -> bool:
    check_device(device)
    available = device != "cpu" and _cuda_available()
    if device == "cuda" and not available:
        raise InputError("device 'cuda' needs an NVIDIA GPU and roomsight's `cuda` extra")
    return available


@no_telemetry
def _cuda_available() -> bool:
    # Checked before the import, which would cost a CPU-only robot time and memory.
    if not any(map(os.path.exists, GPU_DEVICES)) or not any(
        metadata.distributions(name="onnxruntime-gpu")
    ):
        return False
    import onnxruntime

    return CUDA in onnxruntime.get_available_providers()
