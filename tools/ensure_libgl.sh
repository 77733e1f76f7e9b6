#!/bin/sh
# OpenCV's wheel links to libGL and GLib, which servers and containers lack.
# Usage: ensure_libgl.sh PYTHON
set -eu
"$1" -c 'import cv2' 2>/dev/null && exit 0
if command -v apt-get >/dev/null; then
  [ "$(id -u)" = 0 ] && as_root= || as_root=sudo
  echo "Installing libgl1 and libglib2.0-0, which OpenCV needs."
  $as_root apt-get update -qq
  $as_root apt-get install -qq -y libgl1 libglib2.0-0
else
  echo "OpenCV needs libGL and GLib: install them with your package manager." >&2
fi
"$1" -c 'import cv2'
