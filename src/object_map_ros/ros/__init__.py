"""The parts of `object_map_node` that speak ROS."""
