"""`dunet_node` on a processor so slow that a frame takes 200 ms."""

import time

from dunet_ros.node import main
from roomsight_core.inference.runtimes import OpenVino

if __name__ == "__main__":
    infer = OpenVino.__call__
    OpenVino.__call__ = lambda self, inputs: time.sleep(0.2) or infer(self, inputs)
    main()
