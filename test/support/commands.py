"""The `roomsight` command, run as users run it."""

import json
import subprocess
import sys


def command(*arguments):
    return [sys.executable, "-m", "roomsight", *map(str, arguments)]


def run(*arguments):
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=400)


def run_json(*arguments):
    done = run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments):
    """The message that a mistake gets."""
    done = run(*arguments)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    assert not done.stdout
    return done.stderr
