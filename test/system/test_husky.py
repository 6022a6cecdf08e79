"""The launch file's processes and 'afrda goal', on a mock of Clearpath's base."""

import csv
import math
import signal

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import Bool

from afrda_segmentation.model_folder import SHIPPED_MODEL, read_manifest
from support.mock_husky import MockHusky
from support.rig import running


@pytest.fixture(scope="module")
def shared(colcon, tmp_path_factory):
    folder = tmp_path_factory.mktemp("husky")
    with running(MockHusky, colcon, folder, folder) as husky:
        husky.launch({"robot.max_speed": 0.3})
        yield husky


@pytest.fixture
def husky(shared):
    shared.has_emergency_stop = True
    shared.start_afresh()
    return shared


def test_a_base_that_takes_twists_is_driven_to_a_goal(make_husky):
    husky = make_husky(command_type=Twist)
    husky.launch(stamped="false")
    husky.await_ready()
    status, output = husky.finish(husky.spawn("goal", "--ahead", 2.5, "--left", 0.5))
    assert (status, output.splitlines()[-1]) == (0, "Arrived.")
    husky.run(1.0)
    assert math.dist(husky.pose[:2], (2.5, 0.5)) < 0.4
    assert husky.velocity == (0, 0)


def test_however_the_goal_command_ends_the_robot_stops(husky):
    status, output = husky.finish(husky.spawn("goal", "--ahead", 101))
    assert (status, husky.pose) == (1, (0, 0, 0))
    assert "max_goal_distance" in output
    for interrupt in (
        lambda goal: goal.send_signal(signal.SIGINT),
        lambda goal: goal.send_signal(signal.SIGHUP),
        lambda goal: goal.stdout.close(),  # as when ssh without a terminal ends
    ):
        goal = husky.spawn("goal", "--ahead", 90)
        husky.run_until(lambda: any(husky.command))
        interrupt(goal)
        assert husky.finish(goal)[0] != 0
        husky.assert_stops("cancel service")


def test_the_launch_heeds_every_stop(husky):
    husky.drive(50)
    husky.run_until(lambda: husky.velocity.linear > 0.28)
    husky.has_emergency_stop, husky.pressed = False, True  # too brief a press to be reported
    husky.run_until(lambda: "odometry does not follow" in husky.status())
    husky.pressed = False
    husky.assert_stays_stopped()

    husky.connect("safety_stop", Bool)
    husky.send("goal_pose", husky.goal(60, 0))
    husky.run_until(lambda: any(husky.command))
    husky.run_until(
        lambda: husky.send("safety_stop", Bool(data=True)) or "safety" in husky.status()
    )
    for _ in range(5):
        husky.send("safety_stop", Bool(data=False))
        husky.tick()
    husky.assert_stays_stopped()


def test_a_dry_run_plans_under_a_driver_and_its_bag_replays(make_husky, afrda, tmp_path):
    husky = make_husky()
    husky.listen("dry_run/cmd_vel", TwistStamped)
    husky.launch(dry_run="true", record=str(tmp_path / "bag"))
    husky.await_ready()
    goals = husky.publisher("goal_pose", type(husky.goal(0, 0)))
    echo = f"{husky.namespace}/povnav/goal_pose"
    husky.run_until(lambda: goals.get_subscription_count() and husky.node.count_subscribers(echo))
    listeners = husky.node.get_subscriptions_info_by_topic(goals.topic_name)
    assert [one.node_name for one in listeners] == ["povnav"]
    husky.send("goal_pose", husky.goal(10, 0))
    for _ in range(10):
        husky.send("teleop", TwistStamped())
        husky.tick()
    husky.run_until(
        lambda: any(one.twist.linear.x > 0 for one in husky.received["dry_run/cmd_vel"][-1:])
    )
    assert husky.node.count_publishers(f"{husky.namespace}/cmd_vel") == 0
    husky.processes.running["recorder"].send_signal(signal.SIGINT)
    assert husky.processes.running["recorder"].wait(30) == 0
    assert (tmp_path / "bag/metadata.yaml").exists()
    said = afrda("replay", tmp_path / "bag", "--out", tmp_path / "replay")
    assert "Assumed the mount" not in said and "Assumed a goal" not in said
    with (tmp_path / "replay/commands.csv").open() as stream:
        assert any(float(row["linear"]) > 0 for row in csv.DictReader(stream))


def test_the_speed_limit_and_the_classes_change_while_driving(husky):
    def change(node, name, value):
        client = husky.node.create_client(SetParameters, f"{node}/set_parameters")
        husky.run_until(client.service_is_ready)
        parameter = Parameter(name, value=value).to_parameter_msg()
        answer = client.call_async(SetParameters.Request(parameters=[parameter]))
        husky.run_until(answer.done)
        return answer.result().results[0]

    husky.drive(80)
    husky.run_until(lambda: husky.command[0] > 0.29)
    husky.run(1.0)
    assert max(linear for linear, _ in husky.commands) == pytest.approx(0.3)
    assert "0.05 to 2" in change("povnav", "robot.max_speed", 9.0).reason
    assert not change("povnav", "camera.z", 1.0).successful
    assert change("povnav", "robot.max_speed", 1).successful
    husky.run_until(lambda: husky.command[0] > 0.6)
    assert "lava" in change("segmentation", "navigable", ["lava"]).reason
    assert change("segmentation", "navigable", ["sky"]).successful
    husky.run_until(lambda: husky.command[0] <= 0)
    change("povnav", "robot.max_speed", 0.3)
    change("segmentation", "navigable", read_manifest(SHIPPED_MODEL).navigable)
