"""The launch files: against the nodes' real names everywhere, and run where launch_ros is."""

import configparser
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection3DArray

from roomsight_core.io.drawing import class_colour
from roomsight_core.messages.images import to_rgb
from roomsight_core.messages.serialization import stamp_of
from roomsight_core.ros.node_process import node_process
from roomsight_core.ros.player import spinning_node

ROOT = Path(__file__).parents[3]
SHARE = "$(find-pkg-share roomsight)"
TREES = {path.name: ElementTree.parse(path).getroot() for path in sorted(ROOT.glob("launch/*.xml"))}
STORED = ROOT / "test/data"


def scripts():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    return dict(re.findall(r"(\w+) = ([\w.]+):", setup["options.entry_points"]["console_scripts"]))


def ours(tree):
    """Each of our nodes in a file, once for each choice of its executable."""
    for node in tree.iterfind(".//node[@pkg='roomsight']"):
        choices = [choice.get("value") for choice in tree.iterfind("arg[@name='detector']/choice")]
        for choice in choices or [""]:
            yield node.get("exec").replace("$(var detector)", choice), node


def until(condition):
    deadline = time.monotonic() + 40
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    from roomsight_core.io.bags.writing import write_bag
    from roomsight_core.io.images import read_image
    from roomsight_core.types.frame import Frame

    path, rgb = tmp_path_factory.mktemp("bag") / "a bag.mcap", read_image(STORED / "room.jpg")
    write_bag([Frame(rgb, depth=np.full(rgb.shape[:2], 2.0))] * 40, path, 30)
    return path


@pytest.mark.parametrize("name", TREES)
def test_every_variable_file_and_included_argument_exists(name):
    tree, text = TREES[name], (ROOT / "launch" / name).read_text()
    declared = {each.get("name") for each in [*tree.findall("arg"), *tree.iter("let")]}
    assert set(re.findall(r"\$\(var (\w+)\)", text)) <= declared
    for file in re.findall(re.escape(SHARE) + r"/([\w./]+)", text):
        assert (ROOT / file).is_file()
        if file.endswith((".yaml", ".rviz")):
            assert isinstance(yaml.safe_load((ROOT / file).read_text()), dict)
    for include in tree.iter("include"):
        theirs = TREES[Path(include.get("file")).name].findall("arg")
        required = {arg.get("name") for arg in theirs if arg.get("default") is None}
        assert required <= {arg.get("name") for arg in include} <= {a.get("name") for a in theirs}


@pytest.mark.parametrize(
    "executable", sorted({name for tree in TREES.values() for name, _ in ours(tree)})
)
def test_parameters_and_remaps_are_the_running_nodes_own(executable, bag, tmp_path):
    from rcl_interfaces.srv import ListParameters

    if executable == "overlay_node":
        pytest.importorskip("cv_bridge")
    needs = {
        "bag_node": {"bag": str(bag)},
        "collector_node": {"dataset": str(tmp_path), "source": "topic"},
        "detector_node": {"model": str(STORED / "format-1")},
        "dunet_node": {"model": str(STORED / "format-1")},
        "gp_detector_node": {"autostart": False},
        "object_map_node": {"file": str(tmp_path / "map.json")},
    }
    namespace = f"/check_{executable}"
    with (
        node_process(scripts()[executable], namespace, needs.get(executable, {})),
        spinning_node("peer", "/") as peer,
    ):
        short = executable.removesuffix("_node")
        client = peer.create_client(ListParameters, f"{namespace}/{short}/list_parameters")
        until(client.service_is_ready)
        future = client.call_async(ListParameters.Request())
        until(future.done)
        for node in (
            node for tree in TREES.values() for name, node in ours(tree) if name == executable
        ):
            assert {p.get("name") for p in node.iterfind("param[@name]")} <= set(
                future.result().result.names
            )
            # The two detectors share one node, and only one that is active subscribes.
            wanted = (
                {f"{namespace}/{remap.get('from')}" for remap in node.iter("remap")}
                if short != "gp_detector"
                else set()
            )
            until(
                lambda wanted=wanted, short=short: (
                    wanted
                    <= dict(peer.get_subscriber_names_and_types_by_node(short, namespace)).keys()
                )
            )


@contextmanager
def launched(file, **arguments):
    pytest.importorskip("launch_ros")
    words = [f"{name}:={value}" for name, value in arguments.items()]
    with subprocess.Popen(
        ["ros2", "launch", "roomsight", file, *words], start_new_session=True
    ) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 0


def test_replay_feeds_two_detectors_and_the_overlay_loop_after_loop(bag):
    model, solids, overlays = STORED / "format-1", {"left": [], "right": []}, []
    theirs = {name: f"/left/{name}" for name in ("image", "depth", "camera_info")}
    with (
        launched("replay.launch.xml", model=model, bag=bag, namespace="left", overlay="true"),
        launched("dunet.launch.xml", model=model, namespace="right", **theirs),
        spinning_node("peer", "/") as peer,
    ):
        for side, arrays in solids.items():
            peer.create_subscription(Detection3DArray, f"{side}/detections_3d", arrays.append, 10)
        peer.create_subscription(Image, "left/overlay", overlays.append, 10)
        until(lambda: all(solids.values()) and (np.diff([*map(stamp_of, overlays)]) < 0).sum() > 1)
    assert [len(arrays[-1].detections) for arrays in solids.values()] == [3, 3]
    assert (to_rgb(overlays[-1]) == class_colour("tea tin")).all(2).sum() > 300


def test_the_simulated_collector_publishes_the_drones_picture(tmp_path):
    images = []
    options = {"dataset": tmp_path, "source": "sim", "browser": "false", "namespace": "drone"}
    with (
        launched("collector.launch.xml", overlay="true", **options),
        spinning_node("peer", "/") as peer,
    ):
        peer.create_subscription(Image, "drone/overlay", images.append, 1)
        assert until(lambda: images)[0].width == 960
