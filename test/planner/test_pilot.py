"""Sequences of inputs that are too long or too finely timed for the node's tests."""

import pytest

from afrda_simulation.gazebo.husky import CAMERA, ROBOT
from povnav_planner import Pose, Settings, State
from povnav_planner.geometry import LEVEL, STOP
from povnav_planner.pilot import Pilot
from support.views import LEVEL_CAMERA, view


class Bench:
    def __init__(self, goal=(9, 0), dry_run=False):
        self.pilot = Pilot(ROBOT, Settings(), 100, dry_run)
        self.time, self.pose = 0.0, Pose(0, 0, 0)
        self.mask, self.goal = view(), goal
        self.pilot.on_camera(CAMERA)
        self.run(0.5)

    def send_goal(self):
        self.pilot.on_goal("odom", 0.0, [self.goal])

    def run(self, seconds, speed=0.0, latency=0.0, still=None, odometry=True, images=True):
        for _ in range(round(seconds * 10)):
            for _ in range(10):
                self.time += 0.01
                self.pose = self.pose._replace(x=self.pose.x + speed / 100)
                self.pilot.tick(self.time)
                if odometry:
                    self.pilot.on_odometry(self.time, self.pose, LEVEL, STOP, ("odom", "base"))
            if still:
                self.pilot.on_still_scene(still(self.time))
            plan = self.pilot.on_image(self.time - latency, self.mask) if images else None
            plan = self.pilot.veto() or plan
        return plan


def test_a_publisher_that_repeats_its_goal_does_not_undo_an_emergency_stop():
    bench = Bench()
    for second in range(6):
        bench.send_goal()
        bench.pilot.supervisor.emergency_stop(second == 2)
        assert (bench.run(1).linear > 0) == (second < 2)
    bench.run(3)
    bench.send_goal()
    assert bench.run(1).linear > 0


@pytest.mark.parametrize(("seconds", "resumes"), [(1, True), (3, False)])
def test_impossible_masks_cancel_the_goal_as_any_long_wait_does(seconds, resumes):
    bench, ground = Bench(), view(camera=LEVEL_CAMERA)
    bench.pilot.on_camera(LEVEL_CAMERA)
    bench.mask = ground | 255
    bench.run(3)
    bench.send_goal()
    assert "above the horizon" in bench.run(seconds).reason
    bench.mask = ground
    assert (bench.run(0.2).linear > 0) == resumes


def test_wheels_that_spin_after_a_long_wait_are_stuck():
    bench = Bench(goal=(2, 0))
    bench.run(12, still=lambda time: time)
    bench.send_goal()
    assert bench.run(4, speed=0.25, still=lambda time: time).state is State.STUCK


def test_a_trunk_beside_the_wheels_is_still_known_after_being_stuck():
    bench = Bench()
    bench.pilot.planner.memory.block(bench.pose.to_world([(0.0, 0.5)]))
    bench.send_goal()
    bench.run(3.5, speed=0.25, still=lambda time: time)
    beside = bench.pose.to_body(bench.pilot.planner.memory.obstacles_within(bench.pose, 1))
    assert beside[:, 1] == pytest.approx([0.5])
    assert abs(beside[0, 0]) < ROBOT.length / 2


def test_odometry_that_restarts_during_a_gap_cancels_the_goal():
    bench = Bench()
    bench.send_goal()
    bench.run(1, odometry=False, images=False)
    bench.pose = Pose(2.5, 0, 3.0)
    assert "jumped" in bench.run(0.5).reason


def test_odometry_that_never_starts_while_the_picture_moves_cancels_the_goal():
    bench = Bench()
    bench.send_goal()
    assert "does not follow" in bench.run(3.6, still=lambda _: 0.0).reason


def test_latency_does_not_delay_the_stop_when_images_end():
    bench = Bench()
    bench.run(0.4, images=False)
    bench.send_goal()
    assert bench.run(1, latency=0.3).linear > 0
    assert bench.run(0.3, images=False).state is State.WAITING


def test_an_outage_counts_from_the_last_image():
    bench = Bench()
    bench.send_goal()
    bench.run(0.5)
    bench.run(2.1, images=False)
    assert bench.run(0.5).state is State.CANCELLED


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_halt_is_frozen_odometry_only_if_the_commands_drive_the_robot(dry_run):
    bench = Bench(dry_run=dry_run)
    bench.send_goal()
    bench.run(1, speed=0.25)
    assert ("does not follow" in bench.run(1).reason) != dry_run
