"""A node in a process of its own."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from roomsight_core.ros.isolation import PROFILE_VARIABLES
from roomsight_core.types.errors import InputError
from roomsight_core.utils.child import ending_with_parent

STOP_SECONDS = 5


@dataclass(frozen=True)
class NodeProcess:
    process: subprocess.Popen[bytes]
    log: Path

    def check_alive(self) -> None:
        if self.process.poll() is not None:
            lines = self.log.read_text(errors="replace").strip().splitlines() or ["no message"]
            raise InputError(f"the node ended with code {self.process.returncode}: {lines[-1]}")


@contextmanager
def node_process(
    module: str, namespace: str, parameters: dict[str, Any], camera: bool = False
) -> Iterator[NodeProcess]:
    with tempfile.TemporaryDirectory() as scratch:
        # JSON is YAML with every string quoted: a model called `yes` or `a: b` stays a path.
        settings, log = Path(scratch, "parameters.yaml"), Path(scratch, "node.log")
        content = {"/**": {"ros__parameters": parameters}}
        settings.write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")
        arguments = ["--ros-args", "--params-file", str(settings), "-r", f"__ns:={namespace}"]
        # Unless it publishes images as a camera does, the large segment would only cost it 64 MB.
        environment = {k: v for k, v in os.environ.items() if camera or k not in PROFILE_VARIABLES}
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", module, *arguments, "--disable-external-lib-logs"],
                env=environment,
                stdout=output,
                stderr=output,
                preexec_fn=ending_with_parent(),
            )
        try:
            yield NodeProcess(process, log)
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
