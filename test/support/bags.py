"""Bags as other programs write them."""

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from roomsight_core.messages.images import image_message
from roomsight_core.messages.serialization import SECOND, header, message, serialize, typestore

GREY = np.full((48, 64, 3), 90, np.uint8)


def stamped(index):
    return header(SECOND + index * SECOND // 10, "eye")


def colours(count=5, topic="/camera/image_raw"):
    return [(topic, image_message(stamped(n), GREY + n)) for n in range(count)]


def write_messages(path, rows, storage="MCAP", compression=None, also=lambda writer: None):
    """Rows are (topic, message), recorded 5 ms apart."""
    writer, connections = Writer(path, version=8, storage_plugin=StoragePlugin[storage]), {}
    if compression:
        writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    with writer:
        also(writer)
        for number, (topic, content) in enumerate(rows):
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    topic, content.__msgtype__, typestore=typestore()
                )
            writer.write(connections[topic], SECOND + number * 5_000_000, serialize(content))
    return path


def compressed(index, form, data):
    return message(
        "sensor_msgs/CompressedImage", stamped(index), form, np.frombuffer(data, np.uint8)
    )
