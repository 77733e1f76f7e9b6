"""What roomsight's detectors and tools share."""
