#!/bin/sh
# Build the package with colcon in a scratch workspace, and run what it installed.
# Usage: check_colcon.sh VENV
set -eu
workspace=$(mktemp -d)
trap 'rm -rf "$workspace"' EXIT
mkdir -p "$workspace/src/roomsight"
git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$workspace/src/roomsight"
cd "$workspace"
"$1/bin/python" -m colcon build
set +u
. install/setup.sh
test -f install/roomsight/share/ament_index/resource_index/packages/roomsight
"$1/bin/python" -c 'import roomsight, sys; sys.exit("/install/" not in roomsight.__file__)'
install/roomsight/lib/roomsight/roomsight --help >/dev/null
for node in bag collector detector dunet gp_detector overlay; do
  test -x "install/roomsight/lib/roomsight/${node}_node"
done
diff -r src/roomsight/launch install/roomsight/share/roomsight/launch
diff -r src/roomsight/config install/roomsight/share/roomsight/config
find install -path '*/console/page/index.html' | grep -q .
