"""The other end of a detector node: a camera, a listener and a service client."""

import itertools
import os
import time
from contextlib import contextmanager

from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import CameraInfo, Image
from vision_msgs.msg import Detection2DArray, Detection3DArray, LabelInfo
from visualization_msgs.msg import MarkerArray

from roomsight_core.ros.inputs import LATCHED
from roomsight_core.ros.node_process import node_process
from roomsight_core.ros.player import spinning_node

LOST_SECONDS = 2  # with no answer: the frame came before the node had subscribed

_numbers = itertools.count(1)


def image_message(pixels, encoding="rgb8"):
    height, width = pixels.shape[:2]
    message = Image(height=height, width=width, encoding=encoding, step=pixels[0].nbytes)
    message.data.frombytes(pixels.tobytes())
    return message


@contextmanager
def detector_node(module="dunet_ros.node", **parameters):
    namespace = f"/test_{os.getpid()}_{next(_numbers)}"
    with (
        node_process(module, namespace, parameters) as process,
        spinning_node("peer", namespace) as node,
    ):
        yield Peer(node, process)


class Peer:
    def __init__(self, node, process):
        self.node, self.process = node, process
        self.answers, self.labels, self.status = {}, [], None
        self._clients, self._sent, self._lost_at = {}, None, 0
        node.create_subscription(Detection2DArray, "detections", self._answer, 1000)
        node.create_subscription(LabelInfo, "label_info", self.labels.append, LATCHED)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._report, 10)

    def _answer(self, array):
        self.answers[array.header.stamp.sec] = array

    def _report(self, array):
        if array.status[0].name.startswith(self.node.get_namespace() + "/"):
            self.status = array.status[0]

    def value(self, key):
        return self.status and {pair.key: pair.value for pair in self.status.values}.get(key)

    def until(self, condition, meanwhile=lambda: None):
        deadline = time.monotonic() + 30
        while not (result := condition()):
            self.process.check_alive()
            assert time.monotonic() < deadline, self.status
            meanwhile()
            time.sleep(0.05)
        return result

    def says(self, text):
        return self.until(lambda: self.status and text in self.status.message)

    @contextmanager
    def publisher(self, kind=Image, topic="image", qos=5):
        publisher = self.node.create_publisher(kind, topic, qos)
        yield publisher
        self.node.destroy_publisher(publisher)

    def stamp(self, message):
        message.header.stamp.sec, message.header.frame_id = next(_numbers), "eye"
        return message.header.stamp.sec

    def is_idle(self):
        return self._sent in self.answers or time.monotonic() > self._lost_at

    def send(self, publisher, message):
        """One frame at a time: a frame that comes during a pass gets carried boxes, not its own."""
        self.until(lambda: self.is_idle() and publisher.get_subscription_count())
        self._sent, self._lost_at = message.header.stamp.sec, time.monotonic() + LOST_SECONDS
        publisher.publish(message)

    def ask(self, publisher, message):
        """The answer from the frame's own pass."""
        stamp = self.stamp(message)
        self.send(publisher, message)
        return self.until(
            lambda: self.answers.get(stamp),
            lambda: time.monotonic() > self._lost_at and self.send(publisher, message),
        )

    def call(self, kind, name, owner=None, **fields):
        """A service of the detector, or else of the namespace `owner`."""
        owner = f"{self.until(lambda: self.status).name}/" if owner is None else owner
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, owner + name)
        client = self._clients[name]
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done)
        return future.result()

    def set(self, name, value):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, "set_parameters", parameters=[change]).results[0]

    def transition(self, label):
        return self.call(ChangeState, "change_state", transition=Transition(label=label)).success


class Rig:
    """An RGB-D camera whose calibration is sent once."""

    def __init__(self, peer, stack, frame):
        self.peer, self.frame, self.solids, self.markers = peer, frame, {}, {}
        peer.node.create_subscription(Detection3DArray, "detections_3d", self._solid, 100)
        peer.node.create_subscription(MarkerArray, "markers", self._marked, 100)
        self.colour = stack.enter_context(peer.publisher())
        self.info = stack.enter_context(peer.publisher(CameraInfo, "camera_info", LATCHED))
        self.calibrate(frame.camera.matrix)

    def _solid(self, array):
        self.solids[array.header.stamp.sec] = array

    def _marked(self, array):
        self.markers[array.markers[0].header.stamp.sec] = array.markers

    def calibrate(self, camera):
        self.info.publish(CameraInfo(width=640, height=360, k=camera.ravel()))

    def stream(self, depth, until, topic="depth", lag=0, frame_id="eye", rgb=None):
        """Send pairs until `until(stamp)` holds for one of them, and return that stamp."""
        colour, stamps = image_message(self.frame.rgb if rgb is None else rgb), []
        with self.peer.publisher(type(depth), topic) as publisher:

            def send():
                self.peer.until(self.peer.is_idle)
                stamps.append(self.peer.stamp(colour))
                depth.header.stamp.sec, depth.header.frame_id = stamps[-1] + lag, frame_id
                publisher.publish(depth)
                self.peer.send(self.colour, colour)

            return self.peer.until(lambda: next(filter(until, stamps), None), send)
