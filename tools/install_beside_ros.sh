#!/bin/sh
# Put roomsight's pip dependencies in an environment that also sees the system's packages. The
# system's own Python is not touched, and NumPy keeps the major version that ROS was built against. (pip
# takes a later minor one only where it must: nncf needs 1.24, and Ubuntu 22.04 has 1.21.)
# Usage: install_beside_ros.sh ENVIRONMENT [EXTRAS], such as: venv train,drone
set -eu
environment=$1
extras=${2:-}
python=${PYTHON:-/usr/bin/python3}
"$python" -m venv --system-site-packages "$environment"
touch "$environment/COLCON_IGNORE"
"$python" -c 'import numpy; print(f"numpy=={numpy.__version__[0]}.*")' >"$environment/constraints.txt"
# cv_bridge takes OpenCV 4's type numbers from cv2, and OpenCV 5 changed them.
"$python" -c 'import cv2; print(f"opencv-python=={cv2.__version__[0]}.*")' >>"$environment/constraints.txt"
pip() { "$environment/bin/python" -m pip "$@"; }
pip install -c "$environment/constraints.txt" "$(cd "$(dirname "$0")/.." && pwd)${extras:+[$extras]}"
case $extras in *cuda*)
  # The two builds of ONNX Runtime write one folder, and the GPU's must be the one that stays.
  pip uninstall -y onnxruntime onnxruntime-gpu
  pip install -c "$environment/constraints.txt" 'onnxruntime-gpu[cuda,cudnn]'
esac
