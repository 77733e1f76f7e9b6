"""The `roomsight` command: a thin layer over the Python API."""

from roomsight.cli.program import main as main
