"""A robot's lap of the rendered room, through `map` and through the live nodes."""

import json
import math
from contextlib import ExitStack

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import String
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection3DArray

from commands import refusal, run_json
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.messages.detections import to_boxes_3d
from roomsight_core.ros.inputs import LATCHED
from roomsight_core.ros.node_process import node_process
from roomsight_core.scene.room import furnish, products
from roomsight_core.scene.tour import COSTMAP_CELL, floor_plan, tour
from roomsight_core.types.frame import Frame
from ros_peer import detector_node

NEAR = 0.25  # metres from an object's middle, of which about 0.1 is to its surface


@pytest.fixture(scope="module")
def lap(tmp_path_factory):
    rng, path = np.random.default_rng(3), tmp_path_factory.mktemp("lap") / "lap.mcap"
    room = furnish(rng, products(), look_alikes=0)
    write_bag(tour(rng, [room], 60), path, 10)
    return room, path


def assert_mapped(room, places):
    assert sorted(name for name, _ in places) == sorted(thing.name for thing in products())
    for name, position in places:
        assert math.dist(position, room.find(name).middle) < NEAR


def test_map_finds_each_object_once_and_keeps_its_id(model, lap, tmp_path):
    room, bag = lap
    options = "--out", tmp_path / "a.json", "--interval", 0.1  # The lap takes only 6 s.
    first, second = (run_json("map", model, bag, *options) for _ in range(2))
    assert_mapped(room, [(each["name"], each["position"]) for each in first["objects"]])
    assert [(each["id"], each["name"]) for each in first["objects"]] == [
        (each["id"], each["name"]) for each in second["objects"]
    ]
    assert (tmp_path / "a.html").read_text().count("data:image/jpeg") >= 3
    wrong = refusal("map", model, bag, "--out", tmp_path / "b.json", "--frame", "world")
    assert "to 'world'" in wrong


def test_a_bag_with_no_tf_is_refused_by_name(model, photo, tmp_path):
    write_bag([Frame(photo, depth=np.full(photo.shape[:2], 2.0))] * 3, tmp_path / "a.mcap", 10)
    assert "no transform" in refusal(
        "map", model, tmp_path / "a.mcap", "--out", tmp_path / "a.json"
    )


def test_the_nodes_map_a_lap_and_give_a_goal_only_when_asked(model, lap, tmp_path):
    (room, bag), file = lap, tmp_path / "map.json"
    with detector_node(model=str(model), target_frame="map") as peer, ExitStack() as stack:
        node, heard = peer.node, {}
        for kind, topic, qos in [
            (Detection3DArray, "objects", LATCHED),
            (Detection3DArray, "detections_3d", 10),
            (PoseStamped, "goal_pose", 10),
            (String, "go_to_result", 10),
            (Image, "masks", 3),
            (PointCloud2, "points", 3),
        ]:
            node.create_subscription(kind, topic, heard.setdefault(topic, []).append, qos)
        namespace = node.get_namespace()
        stack.enter_context(node_process("object_map_ros.node", namespace, {"file": str(file)}))
        go_to = stack.enter_context(peer.publisher(String, "go_to"))
        costmaps = stack.enter_context(
            peer.publisher(OccupancyGrid, "global_costmap/costmap", LATCHED)
        )
        cells, corner = floor_plan(room)
        grid = OccupancyGrid(data=cells.ravel().tolist())
        grid.info.height, grid.info.width = cells.shape
        grid.info.resolution, origin = COSTMAP_CELL, grid.info.origin.position
        origin.x, origin.y = corner[:2, 3].tolist()
        costmaps.publish(grid)
        peer.until(lambda: heard["objects"] and peer.labels)
        playing = {"bag": str(bag), "loop": True}
        with node_process("roomsight_core.ros.bag_node", namespace, playing, camera=True):
            peer.until(lambda: len(heard["objects"][-1].detections) == 3)
        boxes = to_boxes_3d(heard["objects"][-1])
        assert_mapped(room, [(each.name, each.pose[:3, 3]) for each in boxes])
        solids = next(each for each in heard["detections_3d"] if each.detections)
        assert (
            solids.header.frame_id == "map"
            and solids.detections[0].results[0].pose.covariance[0] > 0
        )
        assert any(max(each.data) for each in heard["masks"])
        assert any(each.width > 50 and each.header.frame_id == "map" for each in heard["points"])

        def ask(text):
            heard["go_to_result"].clear()
            go_to.publish(String(data=text))
            return peer.until(lambda: heard["go_to_result"])[0].data

        assert ask("unicorn") == "no goal: no object has the name or id 'unicorn'"
        assert not heard["goal_pose"]
        assert ask("tea tin").startswith("going to tea tin")
        goal, tin = peer.until(lambda: heard["goal_pose"])[0].pose, room.find("tea tin").middle
        place = np.array([goal.position.x, goal.position.y])
        column, row = ((place - corner[:2, 3]) / COSTMAP_CELL).astype(int)
        assert not cells[row - 3 : row + 4, column - 3 : column + 4].any()
        yaw = 2 * math.atan2(goal.orientation.z, goal.orientation.w)
        assert math.cos(yaw - math.atan2(*(tin[:2] - place)[::-1])) > 0.95
        assert len(json.loads(file.read_text())["objects"]) == 3
        assert peer.call(Trigger, "forget_all", owner="").message == "forgot 3 objects"
        peer.until(lambda: not heard["objects"][-1].detections)
