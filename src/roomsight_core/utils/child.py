"""Work in a process of its own, for what must change signals, the environment or sockets."""

from __future__ import annotations

import ctypes
import logging
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

from roomsight_core.types.errors import InputError, on_command_line
from roomsight_core.utils.logs import logger
from roomsight_core.utils.process import tune_process

T = TypeVar("T")
PR_SET_PDEATHSIG = 1  # Linux's name for `prctl`


def ending_with_parent() -> Callable[[], object]:
    """A `preexec_fn`: the child is interrupted when its parent ends, even by a kill."""
    return partial(ctypes.CDLL(None).prctl, PR_SET_PDEATHSIG, signal.SIGINT)


def call_in_child(function: Callable[..., T], *arguments: Any) -> T:
    """Its log records, result and exception come back here, and Ctrl-C is passed on to it.

    `multiprocessing` would import the caller's script again, and so run it twice.
    """
    ours, theirs = Pipe()
    command = [sys.executable, "-m", __name__, str(theirs.fileno())]
    with (
        ours,
        subprocess.Popen(
            command, pass_fds=[theirs.fileno()], preexec_fn=ending_with_parent()
        ) as child,
    ):
        theirs.close()
        ours.send((function, arguments, logger.getEffectiveLevel(), on_command_line.get()))
        while True:
            try:
                kind, content = ours.recv()
                if kind != "log":
                    break
                logger.handle(content)
            except KeyboardInterrupt:
                child.send_signal(signal.SIGINT)
            except (EOFError, ConnectionError):
                if child.wait() == -signal.SIGINT:
                    raise KeyboardInterrupt from None
                raise ChildProcessError(
                    f"a child process ended with code {child.returncode}"
                ) from None
    if kind == "error":
        raise content
    return content


def interrupt_once() -> None:
    """A terminal and a parent process may both pass on the same Ctrl-C."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, lambda *_: None)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)


def _serve(parent: Connection) -> None:
    lock = threading.Lock()

    def send(kind: str, content: object) -> None:
        # With the parent gone, the work must still end in good order: a drone must land.
        with lock, suppress(OSError):
            parent.send((kind, content))

    class Forwarding(QueueHandler):
        def enqueue(self, record: logging.LogRecord) -> None:
            send("log", record)

    interrupt_once()
    tune_process()
    try:
        function, arguments, level, is_command = parent.recv()
        on_command_line.set(is_command)
        logger.setLevel(level)
        logger.addHandler(Forwarding(queue.SimpleQueue()))
        send("result", function(*arguments))
    except BaseException as error:
        if not isinstance(error, InputError | OSError | ImportError | KeyboardInterrupt):
            traceback.print_exc()
        send("error", error)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
