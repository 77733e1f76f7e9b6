"""What tf2 itself answers. It runs on the system's Python, where Debian's python3-tf2 is."""

import json
import sys

import tf2_py
from genpy import Time
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3


def answers(transforms, questions):
    buffer = tf2_py.BufferCore()
    for parent, child, stamp, translation, quaternion in transforms:
        link = TransformStamped(child_frame_id=child)
        link.header.frame_id, link.header.stamp = parent, Time(0, stamp or 0)
        link.transform.translation = Vector3(*translation)
        link.transform.rotation = Quaternion(*quaternion)
        (buffer.set_transform if stamp else buffer.set_transform_static)(link, "test")
    for target, source, stamp in questions:
        try:
            found = buffer.lookup_transform_core(target, source, Time(0, stamp)).transform
        except tf2_py.TransformException:
            yield None
        else:
            shift, turn = found.translation, found.rotation
            yield [shift.x, shift.y, shift.z], [turn.x, turn.y, turn.z, turn.w]


if __name__ == "__main__":
    json.dump([list(answers(*tree)) for tree in json.load(sys.stdin)], sys.stdout)
