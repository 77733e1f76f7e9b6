#!/bin/bash
# shellcheck disable=SC1090,SC1091
set -e
workspace=$(cd "$(dirname "$0")/../../.." && pwd)
source "/opt/ros/$ROS_DISTRO/setup.bash"
source "$workspace/venv/bin/activate"
source "$workspace/install/setup.bash"
exec "$@"
