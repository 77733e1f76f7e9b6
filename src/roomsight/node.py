"""`detector_node`, which runs a model of any kind."""

from roomsight.registry import loader_for
from roomsight_core.ros.detector_node import run


def main() -> None:
    run("detector", loader_for)


if __name__ == "__main__":
    main()
