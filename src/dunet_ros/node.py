"""`dunet_node`."""

from roomsight_core.inference.graph_model import graph_loader
from roomsight_core.ros.detector_node import run


def main() -> None:
    run("dunet", graph_loader("dunet"))


if __name__ == "__main__":
    main()
