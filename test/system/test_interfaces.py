"""The message packages that are built here must be Jazzy's on the wire."""

import json
import sys
from pathlib import Path

import pytest
from rosbags.typesys import Stores, get_typestore

JAZZY = {  # nav2_msgs 1.3.13
    "NavigateToPose": "a56dba8a3234a1215e610180dc703ae25bbf406dded8b54887891c9732857eab",
    "NavigateThroughPoses": "4e680a34fd27772095da6ffdb32ae348adbc3d948248d38cf8d5ca3fc7a3a6c4",
    "FollowWaypoints": "09e36a19e0374ab692e78b877e3345daa223ca4186b8af90f77939b78c6e6d7b",
    "FollowGPSWaypoints": "deb1908eea298a935abb60a75fbd334549be5ed3c9767ba14729c414fb5881d2",
}


def built_hash(name):
    description = json.loads((Path(sys.prefix) / "share" / f"{name}.json").read_text())
    return next(
        one["hash_string"] for one in description["type_hashes"] if one["type_name"] == name
    )


@pytest.mark.parametrize("action", JAZZY)
def test_an_actions_type_hash_is_jazzys(action):
    assert built_hash(f"nav2_msgs/action/{action}") == f"RIHS01_{JAZZY[action]}"


def test_the_transforms_type_hash_is_jazzys():
    name = "tf2_msgs/msg/TFMessage"
    assert built_hash(name) == get_typestore(Stores.ROS2_JAZZY).hash_rihs01(name)
