"""The vision_msgs (4.1.1) and tf2_msgs types that roomsight uses, field by field.

Bags are written from these, and where ROS is not installed the packages are built from them.
"""

_STAMPED = "std_msgs/Header header\n"
_RESULTS = "vision_msgs/ObjectHypothesisWithPose[] results\n"

VISION_MSGS = {
    "Point2D": "float64 x\nfloat64 y\n",
    "Pose2D": "vision_msgs/Point2D position\nfloat64 theta\n",
    "BoundingBox2D": "vision_msgs/Pose2D center\nfloat64 size_x\nfloat64 size_y\n",
    "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size\n",
    "ObjectHypothesis": "string class_id\nfloat64 score\n",
    "ObjectHypothesisWithPose": (
        "vision_msgs/ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose\n"
    ),
    "Detection2D": _STAMPED + _RESULTS + "vision_msgs/BoundingBox2D bbox\nstring id\n",
    "Detection3D": _STAMPED + _RESULTS + "vision_msgs/BoundingBox3D bbox\nstring id\n",
    "Detection2DArray": _STAMPED + "vision_msgs/Detection2D[] detections\n",
    "Detection3DArray": _STAMPED + "vision_msgs/Detection3D[] detections\n",
    "VisionClass": "uint16 class_id\nstring class_name\n",
    "LabelInfo": _STAMPED + "vision_msgs/VisionClass[] class_map\nfloat32 threshold\n",
}


TF2_MSGS = {"TFMessage": "geometry_msgs/TransformStamped[] transforms\n"}
