"""A part of each batch, worked on by a forked process. Threads would lose a quarter of their time
in handing Python's lock back and forth between a small network's many small operations."""

from __future__ import annotations

import mmap
import os
import signal
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe

import torch

from roomsight_core.types.errors import InputError

Tensors = Sequence[torch.Tensor]


class Shard:
    """`gradients_for` runs in the child, with `start`'s arguments and the current `weights`."""

    def __init__(self, weights: Tensors, gradients_for: Callable[..., Tensors]) -> None:
        self._weights, self._shared = weights, list(map(_shared_like, weights))
        self._pipe, theirs = Pipe()
        with warnings.catch_warnings():
            # As a data loader's workers do, it forks beside the libraries' idle threads.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._child = os.fork()
        if self._child:
            theirs.close()
            return
        try:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            self._pipe.close()
            self._pipe = theirs
            # OpenMP's workers are not forked, and only a new thread gets new ones.
            ThreadPoolExecutor(1).submit(self._serve, gradients_for).result()
        finally:
            os._exit(0)

    def _serve(self, gradients_for: Callable[..., Tensors]) -> None:
        """Until the parent closes the pipe, or dies."""
        while True:
            arguments = self._pipe.recv()
            try:
                _copy(self._shared, self._weights)
                _copy(gradients_for(*arguments), self._shared)
                self._pipe.send(None)
            except Exception as error:
                self._pipe.send(error)

    def start(self, *arguments: float) -> None:
        _copy(self._weights, self._shared)
        self._pipe.send(arguments)

    def gradients(self) -> Tensors:
        """They hold until the next `start`."""
        try:
            error = self._pipe.recv()
        except (EOFError, OSError):
            raise InputError("a training process was killed, perhaps for lack of memory") from None
        if error:
            raise error
        return self._shared

    def close(self) -> None:
        os.kill(self._child, signal.SIGKILL)
        os.waitpid(self._child, 0)
        self._pipe.close()


def _shared_like(tensor: torch.Tensor) -> torch.Tensor:
    memory = torch.frombuffer(mmap.mmap(-1, tensor.nbytes), dtype=tensor.dtype)
    return memory.as_strided(tensor.shape, tensor.stride())


@torch.no_grad()
def _copy(sources: Tensors, targets: Tensors) -> None:
    for source, target in zip(sources, targets, strict=True):
        target.copy_(source)
