"""The command's process: its settings, its log, and one line for each mistake."""

import logging
import signal
import sys
from contextlib import closing

from roomsight.cli.commands import app
from roomsight.cli.terminal import TerminalHandler
from roomsight_core.types.errors import InputError, on_command_line
from roomsight_core.utils.logs import logger
from roomsight_core.utils.process import tune_process

ROS_PACKAGES = ("rclpy", "rcl_interfaces", "_msgs", "_srvs")


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    tune_process()
    on_command_line.set(True)
    # A kill or a closed terminal ends the work as Ctrl-C does: it lands, and tidies up.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    try:
        with closing(TerminalHandler()) as handler:
            logger.addHandler(handler)
            app()
    except ModuleNotFoundError as error:
        missing = str(error.name).partition(".")[0]
        if missing.endswith(ROS_PACKAGES):
            sys.exit(f"error: {missing} is missing: source a ROS 2 installation, or run make setup")
        extra = "drone" if missing == "djitellopy" else "train"
        sys.exit(f'error: {missing} is missing: in the clone, run pip install ".[{extra}]"')
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
    except InputError as error:
        sys.exit(f"error: {error}")
