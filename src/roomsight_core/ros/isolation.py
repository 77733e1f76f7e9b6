"""A ROS network of this process's own, on this machine."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from roomsight_core.io.locks import locked
from roomsight_core.types.errors import InputError, argument

PROFILE = Path(__file__).with_name("fastdds.xml")
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
LOCAL_MIDDLEWARES = ("rmw_fastrtps", "rmw_cyclonedds")  # rmw_zenoh ignores the localhost settings
SHARED_MEMORY, SEGMENT_BYTES = Path("/dev/shm"), 2**26  # the size that our profiles set
DOMAINS = range(20, 101)  # higher ids have ports in Linux's ephemeral range


def isolate() -> None:
    """Set the environment, for rclpy here and for the nodes that are started from here."""
    others = [domain for domain in DOMAINS if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
    os.environ["ROS_DOMAIN_ID"] = str(others[os.getpid() % len(others)])
    keep_local()


def keep_local() -> None:
    """Only programs on this machine will find, or reach, the nodes made after this."""
    os.environ.update(
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
        SKIP_DEFAULT_XML_FILE="1",  # Fast DDS would also read a profile in the working folder
        **dict.fromkeys(PROFILE_VARIABLES, str(PROFILE)),
    )
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "CYCLONEDDS_URI"):
        os.environ.pop(name, None)
    _clear_abandoned_segments()


def require_local_middleware(name: str | None) -> None:
    """`name` is an RMW implementation's, if it is known."""
    if name and not name.startswith(LOCAL_MIDDLEWARES):
        raise InputError(
            f"{name} cannot be kept to this machine, so others could fly the drone; set "
            f"RMW_IMPLEMENTATION=rmw_fastrtps_cpp, or allow that with {argument('network', True)}"
        )


def _clear_abandoned_segments() -> None:
    """A killed process leaves its shared memory behind. A live one holds its segment's lock."""
    for marker in SHARED_MEMORY.glob("fastrtps_*_el"):
        segment = marker.with_name(marker.name.removesuffix("_el"))
        with suppress(OSError):
            facts = segment.stat()
            if facts.st_uid == os.getuid() and facts.st_size >= SEGMENT_BYTES:
                with locked(marker):
                    segment.unlink()
                    marker.unlink()
