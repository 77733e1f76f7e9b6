import subprocess
import sys

PROGRAM = """
import socket, threading, time
from drone_collector_ros.tello.link import Link, bound
from drone_collector_ros.tello.protocol import Address
squatter, hook = bound("127.0.0.1", 0, "test"), threading.excepthook
port = squatter.getsockname()[1]
link = Link(Address("127.0.0.1", port, port))
time.sleep(0.3)
assert str(port) in link.trouble and threading.excepthook is hook
"""


def test_a_taken_port_is_reported_without_hiding_other_threads_errors():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
