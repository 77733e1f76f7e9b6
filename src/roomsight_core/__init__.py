"""What roomsight's detectors and tools share."""

import os

# These libraries read their opt-outs on import, and every import of them comes after this one.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
