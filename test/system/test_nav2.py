"""Nav2's actions and 'afrda goal', on one planner whose mock base has TF, GPS and depth.

The masks are rendered, so that the drives cost no inference.
"""

import json
import math
import re

import gpxpy
import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geographic_msgs.msg import GeoPoint, GeoPose
from geometry_msgs.msg import TwistStamped
from lifecycle_msgs.srv import GetState
from nav_msgs.msg import Path
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Trigger

from afrda_segmentation.ros.messages import image_message
from afrda_simulation.gazebo.husky import CAMERA
from povnav_planner import Pose
from povnav_planner.navigation.goals import Code
from povnav_planner.navigation.requests import REPEAT_WINDOW
from povnav_planner.ros.action_messages import ACTIONS
from support.mock_husky import START, MockHusky
from support.rig import running
from support.views import view

EYE = CAMERA.resized(160, 120)
ARRIVED, ABORTED = GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_ABORTED
GOOD_GPS = {"localisation.gps_error": 0.1, "localisation.max_blind_distance": 2}


class Surveyor(MockHusky):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.camera, self.image_topic, self.image = EYE, "navigability", self._mask
        self.trees, self._open_ground = [], view(camera=EYE)
        self.publish_tf()

    def start_afresh(self):
        """It stays where it is, since GPS would notice."""
        self.run_until(lambda: not any(self.velocity))
        self.trees, self.has_gps = [], True
        super().start_afresh(self.pose)
        self.origin = self.pose

    def ahead(self, metres, left=0.0):
        """Of where the test began, in odometry's frame."""
        return self.origin.to_world((metres, left)).tolist()

    def is_at(self, metres, left=0.0):
        return math.dist(self.pose[:2], self.ahead(metres, left)) < 0.5

    def place(self, metres, left=0.0):
        return START.to_place(*self.ahead(metres, left))

    def call(self, name, kind=Trigger, **request):
        client = self.node.create_client(kind, name)
        self.run_until(client.service_is_ready)
        answer = client.call_async(kind.Request(**request))
        self.run_until(answer.done)
        return answer.result()

    def order(self, action, **goal):
        return Errand(self, action, goal)

    def to(self, *point, frame="odom"):
        return self.order("navigate_to_pose", pose=self.goal(*point, frame))

    def by_gps(self, *places):
        poses = [GeoPose(position=GeoPoint(latitude=a, longitude=b)) for a, b in places]
        return self.order("follow_gps_waypoints", gps_poses=poses)

    def _mask(self):
        self.send("cost", image_message(np.zeros_like(self._open_ground), self.header()))
        return view(*self.trees, pose=self.pose, camera=EYE) if self.trees else self._open_ground


class Errand:
    def __init__(self, husky, action, goal):
        self._husky, self.feedback, client = husky, [], husky.clients[action]
        sent = client.send_goal_async(
            ACTIONS[action].Goal(**goal), lambda message: self.feedback.append(message.feedback)
        )
        husky.wait_until(sent.done)
        self.handle = sent.result()
        self._outcome = self.handle.get_result_async()

    def under_way(self):
        self._husky.run_until(lambda: self.feedback and any(self._husky.command))
        return self

    def ends(self, status, code=Code.NONE, words=""):
        self._husky.run_until(self._outcome.done)
        result = self._outcome.result().result
        assert (self._outcome.result().status, result.error_code) == (status, code), result
        assert words in result.error_msg
        self._husky.run_until(lambda: "replaced" in words or not any(self._husky.command))
        return result


@pytest.fixture(scope="module")
def shared(colcon, tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    with running(Surveyor, colcon, folder, folder) as husky:
        husky.has_depth = True
        husky.launch(GOOD_GPS, only="povnav", depth="true")
        husky.clients = {name: ActionClient(husky.node, one, name) for name, one in ACTIONS.items()}
        husky.run_until(lambda: all(one.server_is_ready() for one in husky.clients.values()))
        husky.connect("teleop", TwistStamped)
        husky.run_until(husky.is_ready)
        husky.by_gps(START).ends(ABORTED, Code.TF_ERROR, "there is no GPS position yet")
        yield husky


@pytest.fixture
def husky(shared):
    shared.start_afresh()
    return shared


def test_the_mount_and_the_imus_axes_come_from_tf(husky):
    expected = {name: getattr(EYE, name) for name in ("x", "y", "z", "pitch", "yaw", "roll")}
    assert json.loads(husky.value("mount")) == pytest.approx(expected, abs=1e-3)
    assert husky.call("bt_navigator/get_state", GetState).current_state.label == "active"
    assert husky.call("lifecycle_manager_navigation/is_active").success
    errand = husky.to(*husky.ahead(9)).under_way()
    husky.lean = 0.28
    errand.ends(ABORTED, Code.STOPPED, "tilted 16°, beyond the limit of 15°")


def test_a_goal_in_map_follows_localisations_corrections(husky):
    x, y = husky.ahead(2.5)
    husky.odometry_in_map = Pose(100.0, 0.0, 0.0)
    husky.run(0.3)
    errand = husky.to(x + 100, y, frame="map").under_way()
    husky.odometry_in_map = Pose(100.0, -0.8, 0.0)
    errand.ends(ARRIVED)
    assert math.dist(husky.pose[:2], (x, y + 0.8)) < 0.4
    first, last = errand.feedback[0], errand.feedback[-1]
    assert first.distance_remaining > 2 > 1 > last.distance_remaining
    assert last.navigation_time.sec >= 2
    assert last.current_pose.header.frame_id == "map"
    assert last.current_pose.pose.position.x == pytest.approx(x + 100, abs=0.8)


def test_poses_are_driven_through_and_shown(husky):
    husky.listen("route", Path)
    poses = [husky.goal(1.5, 0.3, "base_link"), husky.goal(3, 0, "base_link")]
    errand = husky.order("navigate_through_poses", poses=poses)
    errand.ends(ARRIVED)
    assert husky.is_at(3)
    assert {one.number_of_poses_remaining for one in errand.feedback} == {2, 1}
    end = next(one for one in husky.received["route"] if one.poses).poses[-1].pose.position
    assert [end.x, end.y] == pytest.approx(husky.ahead(3), abs=0.01)


def test_a_waypoint_inside_a_tree_is_missed(husky):
    husky.trees = [(*husky.ahead(3.2, 0.9), 0.6)]
    poses = [husky.goal(*husky.ahead(*one)) for one in ((-50, 0), (3.2, 0.9), (4.5, -1))]
    errand = husky.order("follow_waypoints", poses=poses, goal_index=1)
    (missed,) = errand.ends(ARRIVED).missed_waypoints
    assert (missed.index, missed.goal) == (1, poses[1])
    assert {one.current_waypoint for one in errand.feedback} == {1, 2}


def test_a_goal_is_replaced_by_any_other_and_can_be_cancelled(husky):
    first = husky.to(*husky.ahead(9)).under_way()
    second = husky.order("follow_waypoints", poses=[husky.goal(*husky.ahead(8))])
    first.ends(ABORTED, Code.STOPPED, "another goal has replaced")
    second.under_way().handle.cancel_goal_async()
    second.ends(GoalStatus.STATUS_CANCELED, Code.STOPPED, "its action was cancelled")
    assert husky.call("resume").success
    husky.run_until(lambda: any(husky.command))
    refused = husky.order("navigate_to_pose", behavior_tree="mine.xml")
    refused.ends(ABORTED, Code.REFUSED, "behavior_tree must be")
    husky.order("navigate_through_poses").ends(ABORTED, Code.REFUSED)


def test_a_missing_jumping_or_stale_transform_stops_the_robot(husky):
    husky.to(5, 0, frame="utm").ends(ABORTED, Code.TF_ERROR, "'utm' cannot be resolved to 'odom'")
    errand = husky.to(*husky.ahead(20), frame="map").under_way()
    husky.odometry_in_map = Pose(5.0, 0.0, 0.0)
    errand.ends(ABORTED, Code.TF_ERROR, "between 'map' and 'odom' jumped by 5.0 m")
    errand = husky.to(*husky.ahead(20), frame="map").under_way()
    husky.odometry_in_map = None
    errand.ends(ABORTED, Code.TF_ERROR, "between 'map' and 'odom' is stale")


def test_gps_routes_are_checked_and_end_soon_after_the_fixes(husky):
    husky.run(1.0)
    husky.by_gps(husky.place(5)[::-1]).ends(ABORTED, Code.REFUSED, "are swapped")
    husky.by_gps(husky.place(3000)).ends(ABORTED, Code.REFUSED, "3.00 km away")
    errand = husky.by_gps(husky.place(30)).under_way()
    husky.fix_error = 40.0
    husky.run(1.2)
    assert any(husky.command) and abs(husky.pose.yaw - husky.origin.yaw) < 0.2
    husky.fix_error, husky.has_fix = 0.0, False
    errand.ends(ABORTED, Code.TF_ERROR, "GPS was lost 2 m ago")
    assert husky.pose.distance_to(husky.origin) < 3.5


def test_a_route_file_is_paused_resumed_saved_and_driven_home(husky):
    husky.call("set_home")
    husky.run(1.0)
    route = husky.folder / "route.csv"
    places = [husky.place(2.5), husky.place(5.5)]
    route.write_text("lat,lon\n" + "".join(f"{a:.8f},{b:.8f}\n" for a, b in places))
    goal = husky.spawn("goal", "--route", route)
    husky.run_until(lambda: husky.value("waypoint") == "1" and husky.pose != husky.origin)
    husky.run_until(lambda: husky.send("teleop", TwistStamped()) or husky.is_at_rest())
    status, said = husky.finish(goal)
    assert status == 1 and "a person is driving" in said and "--resume" in said
    assert "Until GPS has given its heading" in said
    husky.assert_stays_stopped()
    husky.run(REPEAT_WINDOW)

    status, said = husky.finish(husky.spawn("goal", "--resume"))
    assert status == 0 and "waypoint 2 of 2" in said and husky.is_at(5.5), said
    with open(husky.value("track")) as file:
        track = gpxpy.parse(file).tracks[0].segments[0].points
    driven = START.to_metres([(point.latitude, point.longitude) for point in track])
    assert husky.origin.to_body(driven[:3]) == pytest.approx(
        np.array([(0, 0), (2, 0), (4, 0)]), abs=0.6
    )
    assert husky.finish(husky.spawn("goal", "--home"))[0] == 0
    assert husky.pose.distance_to(husky.origin) < 1


def test_a_trail_ends_at_the_fence(husky):
    husky.run(1.0)
    fence = husky.folder / "fence.csv"
    corners = [husky.place(*corner) for corner in ((-5, -5), (3.5, -5), (3.5, 5), (-5, 5))]
    fence.write_text("lat,lon\n" + "".join(f"{a:.8f},{b:.8f}\n" for a, b in corners))
    try:
        status, said = husky.finish(husky.spawn("goal", "--trail", 20, "--fence", fence))
        assert status == 1 and "the fence is" in said and f"(code {Code.FENCE:d})" in said, said
        assert 0.5 < husky.origin.to_body(husky.pose[:2])[0] < 3
        husky.by_gps(husky.place(9)).ends(ABORTED, Code.REFUSED, "outside the fence")
    finally:
        none = [Parameter("fence", value="").to_parameter_msg()]
        husky.call("povnav/set_parameters", SetParameters, parameters=none)


def test_depth_shows_what_the_mask_misses_and_the_robot_stops_without_it(husky):
    husky.listen("horizon", LaserScan)
    husky.wall = 2.0
    husky.run_until(
        lambda: husky.received["horizon"] and husky.received["horizon"][-1].ranges[90] < 5
    )
    assert husky.received["horizon"][-1].ranges[90] == pytest.approx(2.0, abs=0.15)
    husky.wall = math.inf
    husky.start_afresh()
    errand = husky.to(*husky.ahead(20)).under_way()
    husky.silent = {"depth"}
    husky.assert_stops("depth stopped")
    errand.ends(ABORTED, Code.STOPPED, "depth stopped")


def test_horizon_only_publishes_a_scan_and_leaves_goals_and_commands_to_nav2(colcon, tmp_path):
    with running(Surveyor, colcon, tmp_path, tmp_path) as husky:
        husky.trees = [(3, 1, 0.3)]
        husky.listen("horizon", LaserScan)
        husky.launch(only="povnav", horizon_only="true")
        husky.run_until(lambda: husky.received["horizon"])
        scan = husky.received["horizon"][-1]
        bearings = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
        ranges, hit = np.array(scan.ranges), np.isfinite(scan.ranges)
        points = ranges[hit] * np.array([np.cos(bearings[hit]), np.sin(bearings[hit])])
        assert scan.header.frame_id == "base_link" and hit.sum() > 8
        assert np.hypot(points[0] - 3, points[1] - 1) == pytest.approx(0.3, abs=0.2)
        assert ranges[90] == np.inf and np.isnan(ranges[0])
        names = "povnav", husky.namespace
        offered = husky.node.get_publisher_names_and_types_by_node(*names)
        offered += husky.node.get_service_names_and_types_by_node(*names)
        offered += husky.node.get_subscriber_names_and_types_by_node(*names)
        assert not [
            name
            for name, _ in offered
            if re.search(f"{names[1]}/(cmd_vel|goal|nav.*_pose|bt_n)", name)
        ]
