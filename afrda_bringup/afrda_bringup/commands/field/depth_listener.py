"""Hearing a robot's depth camera, whether or not the planner uses it."""

from collections import deque
from typing import Any

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from afrda_segmentation.recordings.bag_topics import is_depth, nearest
from afrda_segmentation.recordings.cameras import may_be_depth
from afrda_segmentation.ros.matching import MatchedSubscription, type_name
from povnav_planner.camera import Camera
from povnav_planner.depth import DepthFrames
from povnav_planner.message_fields import seconds
from povnav_planner.navigation.frames import Transforms

KEPT_FRAMES = 5


def _published(node: Node, kind: type) -> list[str]:
    offered = node.get_topic_names_and_types()
    return [
        name for name, kinds in offered if type_name(kind) in kinds and node.count_publishers(name)
    ]


def depth_beside(node: Node, frames: str) -> str:
    """The published depth topic nearest to the camera's: aligned if possible, and then raw."""
    packed = [one for one in _published(node, CompressedImage) if one.endswith("compressedDepth")]
    root = "/".join([*frames.split("/")[:2], ""])  # another robot's camera is under another
    ours = [one for one in (*_published(node, Image), *packed) if one.startswith(root)]
    named = nearest([one for one in ours if may_be_depth(one) and one != frames], frames)
    return min(named, key=lambda one: "aligned" not in one, default="")


class DepthListener:
    def __init__(self, node: Node, topic: str, info_topic: str = "") -> None:
        """Without `info_topic`, it takes the calibration that is nearest to the images."""
        self.topic, self.images = topic, deque[Any](maxlen=KEPT_FRAMES)
        self._info: Any = None
        kinds = [Image, CompressedImage]
        self.subscriptions = [MatchedSubscription(node, topic, kinds, self._on_image)]
        infos = [info_topic] if info_topic else nearest(_published(node, CameraInfo), topic)
        if len(infos) == 1:
            self.subscriptions.append(
                MatchedSubscription(node, infos[0], [CameraInfo], self._on_info)
            )

    @property
    def hears_depth(self) -> bool:
        """A topic may be only named like it."""
        return bool(self.images) and is_depth(self.images[-1])

    def aligned(self, camera: Camera, colour_info: Any, transforms: Transforms) -> list[np.ndarray]:
        """The latest images, in the colour camera's view. Raises ValueError, saying why not."""
        frames = DepthFrames()
        frames.calibration = self._info
        for image in self.images:
            frames.add(image)
        stamps = [seconds(image.header) for image in self.images]
        return [frames.aligned(one, camera, colour_info, transforms, stamps[-1]) for one in stamps]

    def _on_image(self, image: Any) -> None:
        self.images.append(image)

    def _on_info(self, info: Any) -> None:
        self._info = info
