"""A ROS network of this process's own, on this machine."""

from __future__ import annotations

import os
from pathlib import Path

PROFILE = Path(__file__).with_name("fastdds.xml")
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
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
        **dict.fromkeys(PROFILE_VARIABLES, str(PROFILE)),
    )
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
