"""Faults on the real node. Each must give explicit zeros within 0.5 s, and a reason."""

import math
import signal
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from afrda_segmentation.ros.messages import image_message
from afrda_simulation.gazebo.husky import CAMERA
from povnav_planner import Pose
from povnav_planner.steps import STEPS_TOPIC, Step
from support.rig import Rig, running
from support.views import view

MASK = view((4, 1.5, 0.3), (6, -2, 0.2))


@pytest.fixture
def rig(rig):
    rig.image = lambda: MASK
    return rig


@pytest.fixture(scope="module")
def shared(colcon, tmp_path_factory):
    with running(Rig, colcon, tmp_path_factory.mktemp("planner")) as rig:
        rig.start_planner()
        yield rig


@pytest.fixture
def idle(shared):
    shared.camera, shared.image = CAMERA, lambda: MASK
    shared.start_afresh()
    return shared


@pytest.fixture
def driving(idle):
    idle.drive()
    return idle


@pytest.mark.parametrize(
    ("topic", "name"), [("navigability", "navigability"), ("odom", "odometry")]
)
def test_a_silent_input_pauses_the_drive_and_then_cancels_it(driving, topic, name):
    driving.silent = {topic}
    driving.assert_stops(f"{name} stopped")
    driving.silent = set()
    driving.run_until(lambda: any(driving.command))
    driving.silent = {topic}
    driving.run(2.6)
    driving.silent = set()
    driving.assert_stops("for over 2 s")
    driving.assert_stays_stopped()


@pytest.mark.parametrize(
    ("lag", "reason"), [(0.7, "stale"), (0.25, "out of order"), (-5.0, "in the future")]
)
def test_a_badly_stamped_image_stops_the_robot(driving, lag, reason):
    driving.image_lag = lag
    driving.assert_stops(reason, within=0.1)


def test_the_planner_still_reports_while_the_clock_stands(driving):
    reports = driving.received["diagnostics"]
    heard = len(reports)
    driving.wait_until(lambda: len(reports) > heard + 2)
    assert not driving.is_at_rest()


def test_a_rewound_clock_cancels_the_goal(driving):
    driving.time -= 30
    driving.assert_stops("clock went backwards")
    driving.assert_stays_stopped()
    driving.send("goal_pose", driving.goal(9, 0))
    driving.run_until(lambda: any(driving.command))


@pytest.mark.parametrize(
    ("pose", "reason"), [(Pose(math.nan, 0.0, 0.0), "not finite"), (Pose(3.0, 0.0, 0.0), "jumped")]
)
def test_bad_odometry_stops_the_robot(driving, pose, reason):
    driving.pose = pose
    driving.assert_stops(reason)
    driving.assert_stays_stopped()


@pytest.mark.parametrize(
    ("goal", "reason"),
    [
        ((math.nan, 0), "not finite"),
        ((5, 0, "map"), "'map' cannot be resolved to 'odom'"),
        ((5000, 0), "max_goal_distance"),
    ],
)
def test_a_bad_goal_ends_the_drive(driving, goal, reason):
    driving.send("goal_pose", driving.goal(*goal))
    driving.assert_stops(reason)
    driving.assert_stays_stopped()


def test_odometry_that_hangs_behind_fresh_stamps_stops_the_robot(driving):
    for _ in range(6):
        driving.pose = Pose(driving.pose.x + 0.02, 0.0, 0.0)
        driving.tick()
    driving.assert_stops("odometry does not follow")


def test_turning_wheels_in_a_still_scene_are_stuck(driving):
    for _ in range(30):
        driving.pose = Pose(driving.pose.x + 0.03, 0.0, 0.0)
        driving.tick()
    driving.assert_stops("stuck: the wheels turn")


def test_the_robot_waits_for_a_calibrated_camera(rig):
    rig.silent = {"camera_info"}
    rig.start_planner()
    rig.run_until(lambda: rig.status() == "idle: no goal; no camera_info yet")
    rig.send("goal_pose", rig.goal(9, 0))
    rig.assert_stays_stopped()
    rig.silent, rig.camera = set(), SimpleNamespace(**{**vars(CAMERA), "fx": 0})
    rig.run_until(lambda: "uncalibrated" in rig.status())
    rig.assert_stays_stopped()
    rig.camera = CAMERA
    rig.run(0.3)
    rig.send("goal_pose", rig.goal(9, 0))
    rig.run_until(lambda: any(rig.command))
    rig.camera = SimpleNamespace(**{**vars(CAMERA), "fx": 0})
    rig.assert_stops("uncalibrated")


def test_the_mount_is_never_guessed(rig):
    rig.start("povnav_planner", "povnav")
    rig.connect("goal_pose", type(rig.goal(0, 0)))
    rig.run_until(lambda: "measure camera.x, camera.z, camera.pitch" in rig.status())
    rig.send("goal_pose", rig.goal(9, 0))
    rig.assert_stays_stopped()


@pytest.mark.parametrize(
    ("topic", "press", "release", "reason"),
    [
        ("emergency_stop", Bool(data=True), Bool(data=False), "emergency stop"),
        ("safety_stop", Bool(data=True), Bool(data=False), "safety stop"),
        ("teleop", TwistStamped(), None, "a person is driving"),
        ("rc_teleop", TwistStamped(), None, "a person is driving"),
        ("marker_teleop", TwistStamped(), None, "a person is driving"),
    ],
)
def test_a_person_wins_and_letting_go_does_not_resume(driving, topic, press, release, reason):
    driving.connect(topic, type(press))
    driving.send(topic, press)
    driving.assert_stops(reason)
    if release:
        driving.send(topic, release)
    driving.assert_stays_stopped()


def test_a_keyboard_on_cmd_vel_cancels_the_goal_and_is_not_fought(driving):
    key = TwistStamped()
    key.twist.angular.z = 0.7
    driving.run_until(
        lambda: driving.publisher("cmd_vel", TwistStamped).get_subscription_count() == 2
    )
    driving.run_until(lambda: driving.send("cmd_vel", key) or "on cmd_vel" in driving.status())
    driving.run(1.0)
    driving.received["cmd_vel"].clear()
    driving.run(0.5)
    assert not driving.commands


def test_costs_and_people_are_planned_with_but_never_waited_for(driving):
    def used():
        return Step.from_json(driving.received[STEPS_TOPIC][-1].data).layers

    def with_layers(size=(480, 640)):
        for topic in ("cost", "people"):
            driving.send(topic, image_message(np.zeros(size, np.uint8), driving.header()))
        return mask

    mask, driving.image = driving.image(), with_layers
    driving.run_until(lambda: sorted(used()) == ["cost", "people"])
    driving.image = lambda: mask
    driving.run_until(lambda: not used())
    assert any(driving.command)
    driving.image = lambda: with_layers((48, 64))
    driving.run_until(lambda: "image is (48, 64), but the mask (480, 640)" in driving.status())


def test_a_doubt_explains_why_the_masks_have_stopped(driving):
    driving.connect("doubt", String)
    driving.silent = {"navigability"}
    driving.send("doubt", String(data="the frame is dark"))
    driving.assert_stops("navigability stopped: the frame is dark")
    driving.send("doubt", String())


def test_a_signal_ends_with_zeros_and_a_restart_does_not_resume(rig):
    for number in (signal.SIGINT, signal.SIGTERM):
        rig.start_planner()
        rig.run_until(lambda: rig.status() == "idle: no goal")
        rig.assert_stays_stopped()
        rig.drive()
        planner = rig.processes.running["povnav"]
        planner.send_signal(number)
        rig.assert_stops("shutting down", within=0)
        assert planner.wait(30) == 0


def test_the_cancel_service_stops_the_robot(driving):
    client = driving.node.create_client(Trigger, "cancel")
    driving.run_until(client.service_is_ready)
    answer = client.call_async(Trigger.Request())
    driving.assert_stops("cancel service")
    driving.wait_until(answer.done)
    assert answer.result().message == "cancelled"


def test_a_change_of_resolution_is_followed(driving):
    small = np.ascontiguousarray(driving.image()[::2, ::2])
    driving.image = lambda: small
    driving.run(0.3)
    driving.camera = CAMERA.resized(320, 240)
    driving.run(0.3)
    driving.run_until(lambda: driving.command[0] > 0.2)
    assert driving.status().startswith(("creeping", "driving"))


def test_waypoints_in_the_robots_frame_are_followed_and_shown(driving):
    for topic, kind in {"path": Path, "memory": OccupancyGrid, "plan_image": Image}.items():
        driving.listen(topic, kind)
    driving.connect("waypoints", Path)
    poses = [driving.goal(0, -3, ""), driving.goal(5, 5, "")]
    driving.send("waypoints", Path(header=driving.header("base_link"), poses=poses))

    def route_ends():
        ends = [path.poses[-1].pose.position for path in driving.received["path"] if path.poses]
        return {(round(end.x, 2), round(end.y, 2)) for end in ends}

    driving.run_until(lambda: (0, -3) in route_ends() and driving.command[1] < -0.2)
    driving.run_until(lambda: driving.received["memory"] and driving.received["plan_image"])
    grid = driving.received["memory"][-1]
    corner, cells = grid.info.origin.position, np.reshape(grid.data, (grid.info.height, -1))
    row, column = (int(metres / grid.info.resolution) for metres in (1.5 - corner.y, 4 - corner.x))
    assert cells[row, column] == 100


def test_best_effort_masks_and_unstamped_commands_serve_other_robots(rig):
    rig.node.destroy_subscription(
        next(one for one in rig.node.subscriptions if one.topic == "cmd_vel")
    )
    rig.listen("cmd_vel", Twist)
    rig.best_effort.add("navigability")
    rig.start_planner(stamped="false", **{"robot.max_speed": 1})
    rig.drive()
    assert rig.command[0] > 0


@pytest.mark.parametrize(
    ("parameter", "complaint"),
    [("camera.pitch:=20", "from -0.5 to 1.5"), ("max_sped:=0.1", "unknown parameter max_sped")],
)
def test_a_bad_parameter_is_named(colcon, parameter, complaint):
    command = colcon.command("povnav_planner", "povnav", "--ros-args", "-p", parameter)
    done = subprocess.run(command, env=colcon.env, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert complaint in done.stderr
