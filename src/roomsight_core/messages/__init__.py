"""One codec for each ROS message, for bags and nodes alike. Nothing here imports ROS."""
