"""Build vision_msgs and tf2_msgs into this virtual environment, since the ROS wheels lack them.

Never needed with a ROS 2 installation.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from roomsight_core.messages.definitions import TF2_MSGS, VISION_MSGS

PREFIX = Path(sys.prefix)
CMAKE = """\
cmake_minimum_required(VERSION 3.16)
project(PACKAGE)
foreach(package ament_cmake rosidl_default_generators std_msgs geometry_msgs)
  find_package(${package} REQUIRED)
endforeach()
file(GLOB definitions RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg)
rosidl_generate_interfaces(PACKAGE ${definitions} DEPENDENCIES std_msgs geometry_msgs)
ament_package()
"""
MANIFEST = """\
<?xml version="1.0"?>
<package format="3">
  <name>PACKAGE</name>
  <version>VERSION</version>
  <description>The PACKAGE types that roomsight uses.</description>
  <maintainer email="maintainers@roomsight.invalid">roomsight maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
"""


def forget_builders_paths() -> None:
    """The wheels name include folders of the machine that built them, which CMake rejects."""
    for path in PREFIX.glob("share/*/cmake/*generator_pyExport.cmake"):
        text = path.read_text()
        path.write_text(re.sub(r'(INTERFACE_INCLUDE_DIRECTORIES )"/[^"]*"', r'\1""', text))


def build_package(package: str, version: str, definitions: dict[str, str]) -> None:
    environment = os.environ | {
        "AMENT_PREFIX_PATH": str(PREFIX),
        "CMAKE_PREFIX_PATH": str(PREFIX),
        "PATH": f"{PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch)
        (source / "msg").mkdir()
        for name, text in definitions.items():
            (source / "msg" / f"{name}.msg").write_text(text)
        (source / "CMakeLists.txt").write_text(CMAKE.replace("PACKAGE", package))
        (source / "package.xml").write_text(
            MANIFEST.replace("PACKAGE", package).replace("VERSION", version)
        )
        configure = [
            *("cmake", "-S", ".", "-B", "build", "-Wno-dev", "-DBUILD_TESTING=OFF"),
            f"-DCMAKE_INSTALL_PREFIX={PREFIX}",
            f"-DPython3_EXECUTABLE={sys.executable}",
        ]
        build = ["cmake", "--build", "build", "--target", "install", "-j", str(os.cpu_count())]
        for command in (configure, build):
            done = subprocess.run(
                command, cwd=source, env=environment, capture_output=True, text=True, check=False
            )
            if done.returncode:
                sys.exit(f"Building {package} failed:\n{done.stdout[-3000:]}{done.stderr}")


if __name__ == "__main__":
    forget_builders_paths()
    build_package("vision_msgs", "4.1.1", VISION_MSGS)
    build_package("tf2_msgs", "0.36.0", TF2_MSGS)
