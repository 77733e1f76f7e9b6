"""The engines that run a graph: OpenVINO on a CPU, ONNX Runtime on CUDA.

A graph takes `InputSize.inputs`, and gives `scores` (N x classes) and `boxes` in the input image's
pixels: N x 4, or N x classes x 4 where each class has a box of its own.
"""

from __future__ import annotations

import os
import platform
import threading
from functools import cache, cached_property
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
EVERY_CORE = 0  # OpenVINO's value for it


class Runtime(Protocol):
    name: str

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, ...]:
        """Boxes and scores, which the next call may overwrite."""


class OpenVino:
    name = "OpenVINO on CPU"

    def __init__(self, graph: Path, threads: int) -> None:
        self._model, self._threads = _read(graph), threads
        self._requests: dict[tuple[int, ...], Any] = {}

    def _compile(self, inputs: Inputs) -> Any:
        """Fixing the shape folds the anchors to constants and lets the kernels be specialised."""
        if len(self._requests) == MAX_SHAPES:
            del self._requests[next(iter(self._requests))]
        model = self._model.clone()
        model.reshape({name: list(array.shape) for name, array in inputs.items()})
        # The default, bf16 where there is one, would round box corners to whole pixels.
        settings = _settings("f32", self._threads)
        request = _core().compile_model(model, "CPU", settings).create_infer_request()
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

    def __init__(self, graph: Path, device: str, threads: int) -> None:
        self._gpu = cuda_runtime(graph, device)
        if self._gpu:
            self.name = self._gpu.name
            return
        settings = _settings("bf16" if _has_bf16() else "f32", threads)
        self._request = _core().compile_model(_read(graph), "CPU", settings).create_infer_request()
        self.name = OpenVino.name

    def __call__(self, images: np.ndarray) -> np.ndarray:
        inputs = {"image": images}
        return self._gpu(inputs)[0] if self._gpu else self._request.infer(inputs)[0]


class FixedShapeGraph:
    """A graph on every core, compiled when it is first called. Any thread may call it.

    What is compiled is kept beside the graph, which halves the wait in later runs.
    """

    def __init__(self, graph: Path) -> None:
        self._graph, self._lock = graph, threading.Lock()

    @cached_property
    def _request(self) -> Any:
        core = _core()
        settings = _settings("bf16" if _has_bf16() else "f32", EVERY_CORE)
        if os.access(self._graph.parent, os.W_OK):
            settings["CACHE_DIR"] = str(self._graph.with_name("compiled"))
        return core.compile_model(_read(self._graph), "CPU", settings).create_infer_request()

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, ...]:
        with self._lock:
            return self._request.infer(inputs, share_inputs=True).to_tuple()


@cache
@no_telemetry
def _core() -> Any:
    import openvino

    return openvino.Core()


def _read(graph: Path) -> Any:
    try:
        model = _core().read_model(graph)
    except RuntimeError as error:
        raise InputError(f"{graph}: missing, damaged, or not an ONNX graph") from error
    if not _has_bf16():
        linear_as_convolution(model)
    return model


def processor() -> str:
    """What the speed of a graph depends on."""
    name = _core().get_property("CPU", "FULL_DEVICE_NAME")
    return f"{name}, bf16 {_has_bf16()}, {_core().get_versions('CPU')['CPU'].build_number}"


def gains_from_int8() -> bool:
    """Whether a transformer is much quicker in int8 than in this processor's quickest floats."""
    return platform.machine() == "x86_64" and not _has_bf16()


def _has_bf16() -> bool:
    # OpenVINO heeds this limit, but goes on naming the processor's own capabilities.
    held = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper().startswith(("AVX2", "SSE"))
    return "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") and not held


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


def may_use_gpu(device: str) -> bool:
    """To ask before importing a library for it, which would cost a robot time and memory."""
    check_device(device)
    return device == "cuda" or (device == "auto" and any(map(os.path.exists, GPU_DEVICES)))


def uses_cuda(device: str) -> bool:
    available = may_use_gpu(device) and _cuda_available()
    if device == "cuda" and not available:
        raise InputError("device 'cuda' needs an NVIDIA GPU and roomsight's `cuda` extra")
    return available


@no_telemetry
def _cuda_available() -> bool:
    if not any(map(os.path.exists, GPU_DEVICES)) or not any(
        metadata.distributions(name="onnxruntime-gpu")
    ):
        return False
    import onnxruntime

    return CUDA in onnxruntime.get_available_providers()
