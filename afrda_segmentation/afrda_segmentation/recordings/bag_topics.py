"""Which of a bag's topics play the planner's inputs."""

import itertools
from typing import Any

from afrda_segmentation import InputError
from afrda_segmentation.model_folder import SETTINGS_TOPIC as SEGMENTATION_SETTINGS
from afrda_segmentation.recordings.bag_files import Bag
from afrda_segmentation.recordings.cameras import camera_topic, is_named_as_depth
from afrda_segmentation.recordings.messages import type_of
from povnav_planner.depth import metres_of
from povnav_planner.inputs import STOPS, TWISTS
from povnav_planner.steps import REQUESTS_TOPIC, SETTINGS_TOPIC, STEPS_TOPIC

# The types that each may have, and the endings of its name, best first.
INPUTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "camera_info": (("sensor_msgs/msg/CameraInfo",), ("",)),
    "odom": (("nav_msgs/msg/Odometry",), ("/filtered", "")),
    "goal_pose": (("geometry_msgs/msg/PoseStamped",), ("goal_pose", "move_base_simple/goal")),
    "waypoints": (("nav_msgs/msg/Path",), ("waypoints",)),
    **{name: (("std_msgs/msg/Bool",), (name,)) for name in STOPS},
    "teleop": (TWISTS, ("joy_teleop/cmd_vel",)),
    "rc_teleop": (TWISTS, ("rc_teleop/cmd_vel",)),
    "marker_teleop": (TWISTS, ("twist_marker_server/cmd_vel",)),
    "imu": (("sensor_msgs/msg/Imu",), ("",)),
    "gps": (("sensor_msgs/msg/NavSatFix",), ("",)),
    "tf": (("tf2_msgs/msg/TFMessage",), ("tf",)),
    "tf_static": (("tf2_msgs/msg/TFMessage",), ("_static",)),
    "diagnostics": (("diagnostic_msgs/msg/DiagnosticArray",), ("diagnostics",)),
    **{
        name: (("std_msgs/msg/String",), (name,))
        for name in (STEPS_TOPIC, REQUESTS_TOPIC, SETTINGS_TOPIC, SEGMENTATION_SETTINGS)
    },
}
ONLY_OURS = ("imu", "diagnostics")  # a stranger's IMU may be mounted any way up


def _spelt_as_in_bag(topic: str, types: dict[str, str], allowed: tuple[str, ...]) -> str | None:
    fitting = (name for name, kind in types.items() if kind in allowed)
    return next((name for name in fitting if name.lstrip("/") == topic.lstrip("/")), None)


def _prefixes(topic: str) -> set[str]:
    return set(itertools.accumulate(f"{part}/" for part in topic.split("/")))


def nearest(candidates: list[str], image: str) -> list[str]:
    """Those that share the most of the camera's namespace."""
    shared = [len(_prefixes(one) & _prefixes(image)) for one in candidates]
    return [one for one, depth in zip(candidates, shared, strict=True) if depth == max(shared)]


def calibrations_of(image: str, candidates: list[str]) -> list[str]:
    """The likeliest CameraInfo topics. A depth camera's is often just as near."""
    near = nearest(candidates, image)
    return [one for one in near if not is_named_as_depth(one.rpartition("/")[0])] or near


def is_depth(image: Any) -> bool:
    """In a form that the planner reads."""
    try:
        return metres_of(image).size > 0
    except ValueError:
        return False


def choose_topics(bag: Bag, named: dict[str, str | None]) -> dict[str, str]:
    image = camera_topic(bag, named["image"])
    types = {first.topic: type_of(first) for first in bag.openings}
    chosen = {"image": image}
    for name, (allowed, endings) in INPUTS.items():
        option = f"--{name.replace('_', '-')}"
        fitting = sorted(topic for topic, kind in types.items() if kind in allowed)
        choices = "".join(f"\n  {option} {topic}" for topic in fitting)
        if given := named.get(name):
            if not (topic := _spelt_as_in_bag(given, types, allowed)):
                raise InputError(f"{bag.name} has no {allowed[0]} topic {given}.{choices}")
            chosen[name] = topic
            continue
        if name in ONLY_OURS and not any(topic.endswith(STEPS_TOPIC) for topic in types):
            continue
        ranked = ([topic for topic in fitting if topic.endswith(end)] for end in endings)
        alike: list[str] = next(filter(None, ranked), [])
        best = calibrations_of(image, alike) if name == "camera_info" else nearest(alike, image)
        if len(best) > 1 and name in named:
            raise InputError(f"cannot tell which topic of {bag.name} is {name}.{choices}")
        if best:
            chosen[name] = best[0]
    return chosen
