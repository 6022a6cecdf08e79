"""Sequences of inputs that are too long or too finely timed for the node's tests."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afrda_simulation.gazebo.husky import CAMERA, ROBOT
from povnav_planner import Pose, State
from povnav_planner.geometry import LEVEL, STOP, Velocity
from povnav_planner.node_settings import NodeSettings
from povnav_planner.safety.supervised import SupervisedPlanner
from povnav_planner.safety.supervisor import LOCKS
from support.views import LEVEL_CAMERA, view


class Bench:
    def __init__(self, goal=(9, 0), dry_run=False):
        self.supervised = SupervisedPlanner(NodeSettings(robot=ROBOT, dry_run=dry_run))
        self.time, self.pose = 0.0, Pose(0, 0, 0)
        self.mask, self.goal = view(), goal
        self.velocity, self.jitter, self._rng = STOP, 0.0, np.random.default_rng(0)
        self.supervised.on_camera(CAMERA)
        self.run(0.5)

    def send_goal(self, stamp=0.0, frame="odom"):
        self.supervised.on_goal(frame, stamp, [self.goal])

    def intervene(self, how, on):
        if how in LOCKS:
            self.supervised.supervisor.lock(how, on, self.time)
        elif on:
            self.supervised.supervisor.teleoperated(self.time)

    def run(self, seconds, speed=0.0, latency=0.0, still=None, odometry=True, images=True):
        for _ in range(round(seconds * 10)):
            for _ in range(10):
                self.time += 0.01
                self.pose = self.pose._replace(x=self.pose.x + speed / 100)
                self.supervised.tick(self.time)
                if odometry:
                    pose = Pose(*(self.pose + self._rng.normal(0, self.jitter, 3)))
                    self.supervised.on_odometry(
                        self.time, pose, LEVEL, self.velocity, ("odom", "base")
                    )
            if still:
                self.supervised.on_still_scene(still(self.time))
            plan = self.supervised.on_image(self.time - latency, self.mask) if images else None
            plan = self.supervised.veto() or plan
        return plan


INTERVENTIONS = [*LOCKS, "teleop"]


@settings(max_examples=20)
@given(
    how=st.sampled_from(INTERVENTIONS),
    period=st.sampled_from([0.2, 1.0, 2.0]),
    frame=st.sampled_from(["odom", "base"]),
    stamped=st.booleans(),
    moving=st.booleans(),
)
def test_a_publisher_that_keeps_sending_goals_undoes_no_stop(how, period, frame, stamped, moving):
    bench = Bench()
    for turn in range(4):
        bench.goal = 9 + moving * turn, 0
        bench.send_goal(stamped * bench.time, frame)
        bench.run(0.1)
        for on in (True, False) if turn == 1 else ():
            bench.intervene(how, on)
        assert (bench.run(period).linear > 0) == (turn < 1)
    bench.run(2.6, images=False)
    bench.send_goal(stamped * bench.time, frame)
    assert bench.run(0.3).linear > 0


@pytest.mark.parametrize("how", INTERVENTIONS)
def test_a_goal_sent_before_or_during_a_stop_does_not_wait_for_its_end(how):
    bench = Bench()
    sent = bench.time
    bench.run(0.1)
    bench.intervene(how, True)
    bench.send_goal(bench.time)
    bench.intervene(how, False)
    assert "goal refused" in bench.run(3).reason
    bench.send_goal(sent)
    assert "stamped before" in bench.run(3).reason
    bench.send_goal(bench.time)
    assert bench.run(0.3).linear > 0


def test_a_goal_with_fresh_stamps_does_not_undo_a_cancellation_but_another_goal_does():
    bench = Bench()
    bench.send_goal(bench.time)
    bench.run(0.3)
    bench.supervised.supervisor.cancel("enough")
    bench.send_goal(bench.time)
    assert "kept coming" in bench.run(0.3).reason
    bench.goal = 8, 0
    bench.send_goal(bench.time)
    assert bench.run(0.3).linear > 0


@pytest.mark.parametrize("jitter", [0, 1e-7, 2e-4])
def test_frozen_odometry_is_caught_through_a_filters_jitter(jitter):
    bench = Bench()
    bench.jitter = jitter
    bench.send_goal()
    assert bench.run(1, speed=0.25).linear > 0
    assert "does not follow" in bench.run(0.4).reason


def test_odometry_that_coasts_on_whatever_is_commanded_cancels_the_goal():
    bench = Bench()
    bench.send_goal()
    bench.run(3, speed=0.5)
    bench.velocity = Velocity(0.5, 0.0)
    assert bench.run(1.5, speed=0.5).linear > 0
    bench.goal = 0, 9
    bench.send_goal()
    assert "does not follow" in bench.run(1.5, speed=0.5).reason


@pytest.mark.parametrize(("seconds", "resumes"), [(1, True), (3, False)])
def test_impossible_masks_cancel_the_goal_as_any_long_wait_does(seconds, resumes):
    bench, ground = Bench(), view(camera=LEVEL_CAMERA)
    bench.supervised.on_camera(LEVEL_CAMERA)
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
    bench.supervised.planner.memory.block(bench.pose.to_world([(0.0, 0.5)]))
    bench.send_goal()
    bench.run(3.5, speed=0.25, still=lambda time: time)
    beside = bench.pose.to_body(bench.supervised.planner.memory.obstacles_within(bench.pose, 1))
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
