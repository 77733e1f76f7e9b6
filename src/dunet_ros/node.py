"""`dunet_node`."""

from roomsight_core.ros.detector_node import run


def main() -> None:
    run("dunet", kinds=("dunet",))


if __name__ == "__main__":
    main()
