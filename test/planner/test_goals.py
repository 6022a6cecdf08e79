"""Goals of every kind, driven to over open ground through the supervised planner."""

import math

import numpy as np
import pytest

from afrda_bringup.commands.trials import survey as trials
from afrda_simulation.flat.survey import Survey, make_survey
from afrda_simulation.gazebo.husky import CAMERA, ROBOT
from povnav_planner import Pose, State
from povnav_planner.geometry import LEVEL, STOP, Velocity
from povnav_planner.navigation.earth import Plane
from povnav_planner.navigation.frames import compose, inverse
from povnav_planner.navigation.goals import EARTH, Code, Home, Resume, Route, Trail
from povnav_planner.navigation.route_files import read_route
from povnav_planner.navigation.settings import Localisation
from povnav_planner.node_settings import NodeSettings
from povnav_planner.safety.supervised import SupervisedPlanner
from support.views import view

HERE = Plane(47.5, -122.25)
MASK = view()[::4, ::4]
NORTH = math.pi / 2


class Field:
    """`pose` is true, in metres east and north of HERE. Odometry starts at zero."""

    def __init__(self, heading=0.0, **localisation):
        settings = NodeSettings(robot=ROBOT, localisation=Localisation(**localisation))
        self.supervised = SupervisedPlanner(settings)
        self.supervised.on_camera(CAMERA)
        self.pose = self.odom = Pose(0, 0, heading)
        self.map, self.has_fixes, self.layers = Pose(0, 0, 0), True, {}
        self.fix_error = 0.0
        self.steps, self.velocity, self.track = 0, STOP, []
        self.run(0.2)

    @property
    def progress(self):
        return self.supervised.navigator.progress

    def run(self, seconds, joystick=None, images=True):
        supervised = self.supervised
        for _ in range(round(seconds * 10)):
            now, had_goal = self.steps / 10, supervised.navigator.has_goal
            supervised.tick(now)
            odometry = compose(inverse(self.odom), self.pose)
            supervised.on_odometry(now, odometry, LEVEL, self.velocity, ("odom", "base_link"))
            if self.map:
                x, y, yaw = compose(inverse(self.map), self.odom)
                turn = 0, 0, math.sin(yaw / 2), math.cos(yaw / 2)
                supervised.transforms.add("map", "odom", (x, y, 0), turn, now)
            if self.has_fixes and self.steps % 10 == 0:
                supervised.on_fix(now, *HERE.to_place(self.pose.x, self.pose.y + self.fix_error))
            if joystick:
                supervised.supervisor.teleoperated(now)
            plan = supervised.on_image(now, MASK, **self.layers) if images else supervised.veto()
            self.velocity = joystick or Velocity(plan.linear, plan.angular)
            self.pose, self.steps = self.pose.advanced(self.velocity, 0.1), self.steps + 1
            self.track.append(self.pose[:2])
            if had_goal and plan.state.is_final and not joystick:
                break
        return plan

    def drive(self, goal, seconds=60):
        assert self.supervised.request(goal) == self.progress.goal_id
        return self.run(seconds if self.progress.code is None else 0.1)

    def is_at(self, *point, within=0.5):
        return math.dist(self.pose[:2], point) < within


def places(*points):
    return [HERE.to_place(*point) for point in points]


def test_a_goal_in_map_follows_the_corrections_of_localisation():
    field = Field(heading=1.0)
    field.drive(Route([(4, 4)], "map"), 2)
    field.map = Pose(0.5, -1.5, 0.0)
    assert field.run(20).state is State.ARRIVED
    assert field.is_at(4.5, 2.5) and field.progress.code is Code.NONE
    assert field.supervised.pose_in("map")[:2] == pytest.approx((4, 4), abs=0.4)


def test_a_goal_in_a_sensors_frame_is_placed_once():
    field = Field(heading=NORTH)
    field.supervised.transforms.add("base_link", "mast", (1, 0, 1), (0, 0, 0, 1))
    field.drive(Route([(2, 0)], "mast"))
    assert field.is_at(0, 3)


@pytest.mark.parametrize(
    ("frame", "complaint"), [(None, "is stale"), (Pose(0, 4, 0), "jumped"), (Pose(0, 0, 1), "57°")]
)
def test_a_stale_or_jumping_transform_stops_the_robot_until_it_is_resumed(frame, complaint):
    field = Field()
    field.drive(Route([(20, 0)], "map"), 1)
    field.map = frame
    plan = field.run(5)
    assert "'map' and 'odom'" in plan.reason and complaint in plan.reason
    assert field.progress.code is Code.TF_ERROR and field.pose.x < 2.5
    field.map = Pose(0, 0, 0)
    assert field.run(3).linear == 0
    assert field.drive(Resume(), 1).linear > 0


def test_the_place_in_a_route_outlasts_a_joystick_and_a_refused_goal():
    field = Field()
    field.drive(Route([(9, 9), (2, 0), (5, 0), (7, 0)], "odom", first=1), 4)
    field.run(0.5, joystick=Velocity(0.5, 0))
    assert "a person is driving" in field.drive(Resume()).reason
    field.run(3)
    assert "cannot be resolved" in field.drive(Route([(1, 1)], "moon")).reason
    assert (field.progress.waypoint, field.progress.can_resume) == (2, True)
    field.drive(Resume())
    assert field.is_at(7, 0) and np.diff(np.array(field.track)[:, 0]).min() >= 0
    assert "no route to resume" in field.drive(Resume()).reason


def test_a_route_in_odom_is_not_resumed_after_odometry_jumps_but_home_is_found():
    field = Field()
    field.drive(Route([(20, 0)], "odom"), 5)
    field.odom = Pose(30, 30, 2)
    assert "odometry jumped" in field.run(1).reason
    assert "no route to resume" in field.drive(Resume()).reason
    field.drive(Home())
    assert field.is_at(0, 0)


def test_a_route_is_driven_once_more_for_each_loop():
    field = Field()
    field.drive(Route([(3, 0), (0, 0)], "odom", loops=1))
    assert np.count_nonzero(np.diff(np.array(field.track)[:, 0] > 2)) == 4


def test_bare_fixes_find_the_heading_of_a_robot_that_faces_away():
    field = Field(heading=2.5, gps_error=1.0)
    assert field.drive(Route(places((4, -2)), EARTH)).state is State.ARRIVED
    assert field.is_at(4, -2) and np.hypot(*np.array(field.track).T).max() < 6


def test_a_datum_needs_no_fixes():
    field = Field(NORTH, datum_latitude=47.5, datum_longitude=-122.25, datum_yaw=1.0)
    field.map, field.has_fixes = Pose(0, 0, 1.0), False
    field.run(0.1)
    field.drive(Route(places((0, 3)), EARTH))
    assert field.is_at(0, 3)


def test_without_fixes_it_carries_on_for_a_bounded_distance():
    field = Field(gps_error=0.1, max_blind_distance=5)
    field.drive(Route(places((50, 0)), EARTH), 4)
    field.has_fixes, lost_at = False, field.pose.x
    assert "GPS was lost 5 m ago: no fix has come" in field.run(20).reason
    assert 4 < field.pose.x - lost_at < 5.2 and field.progress.code is Code.TF_ERROR
    field.has_fixes = True
    field.run(1)
    assert field.drive(Resume(), 1).linear > 0


def test_fixes_that_move_far_away_and_stay_there_end_the_drive():
    field = Field(gps_error=0.1)
    field.drive(Route(places((50, 0)), EARTH), 4)
    field.fix_error = 500
    assert "the GPS position jumped by 500 m" in field.run(10).reason
    assert "0.50 km away" in field.drive(Resume()).reason


SQUARE = places((-20, -20), (20, -20), (20, 20), (-20, 20))
NOTCHED = places((-20, -20), (20, -20), (20, 20), (9, -9), (8, 20), (-20, 20))


@pytest.mark.parametrize(
    ("points", "fence", "complaint"),
    [
        ([HERE[::-1]], None, "latitude and longitude are swapped"),
        (places((3000, 0)), None, "waypoint 1 is 3.00 km away"),
        (places((5, 0), (5, 300)), None, "300 m, to waypoint 2"),
        (places((5, 0), (25, 0)), SQUARE, "waypoint 2 is outside the fence"),
        (places((19.5, 0)), SQUARE, "waypoint 1 is within"),
        (places((17, 0)), NOTCHED, "cannot be reached straight"),
        (places((35, 0)), places((30, -9), (50, 0), (30, 9)), "robot is 30 m outside"),
    ],
)
def test_a_route_is_checked_before_the_robot_moves(points, fence, complaint):
    field = Field(gps_error=0.1)
    field.supervised.set_fence(fence)
    assert complaint in field.drive(Route(points, EARTH)).reason
    assert field.progress.code is Code.REFUSED and field.run(0.3).linear == 0


@pytest.mark.parametrize("error", [0.05, 2.0])
def test_no_goal_takes_the_robot_over_the_fence_and_it_can_leave_it_again(error):
    field = Field(heading=0.3, gps_error=error)
    field.supervised.set_fence(places((-20, -20), (14, -20), (14, 20), (-20, 20)))
    assert "the fence is" in field.drive(Route([(30, 0)], "odom")).reason
    assert field.progress.code is Code.FENCE and 6 < field.pose.x < 14 - 1.5 - 1.5 * error
    field.drive(Home(), 6)
    assert field.progress.code is None and field.velocity.linear > 0


def test_the_fence_holds_by_the_fixes_when_odometry_misses_a_turn():
    field = Field(gps_error=0.3)
    field.supervised.set_fence(places((-20, -20), (90, -20), (90, 10), (-20, 10)))
    field.run(20, joystick=Velocity(1, 0), images=False)
    odometry = compose(inverse(field.odom), field.pose)
    field.pose = field.pose._replace(yaw=NORTH)
    field.odom = compose(field.pose, inverse(odometry))
    field.run(1)
    assert "disagree with odometry" in field.drive(Route([(60, 0)], "odom"), 25).reason
    assert field.progress.code is Code.FENCE and field.pose.y < 9


def test_a_fence_that_crosses_itself_is_refused():
    with pytest.raises(ValueError, match="crosses itself"):
        Field().supervised.set_fence([SQUARE[index] for index in (0, 2, 1, 3)])


def test_a_track_driven_by_joystick_leads_home_and_is_saved(tmp_path):
    field = Field(gps_error=0.1)
    for seconds, *command in [(8, 1, 0), (5, 1, 0), (5, -1, 0), (1, 0, NORTH), (8, 1, 0)]:
        field.run(seconds, Velocity(*command), images=False)
    (path := tmp_path / "track.gpx").write_text(field.supervised.track.gpx())
    saved = HERE.to_metres(read_route(path))
    assert saved[[0, -1]] == pytest.approx(np.array([(0, 0), (8, 7)]), abs=1.1)
    field.run(1)
    field.track.clear()
    field.drive(Home(), 12)
    field.supervised.supervisor.cancel("paused")
    assert field.drive(Resume()).state is State.ARRIVED and field.is_at(0, 0)
    back = np.array(field.track)
    assert np.hypot(*(back - (8, 0)).T).min() < 2.5 and back[:, 0].max() < 10.5
    assert np.diff(back[back[:, 0] < 5, 0]).max() <= 0


def test_a_long_way_home_with_nothing_to_go_by_is_given_up():
    field = Field()
    field.has_fixes = False
    field.run(100, Velocity(3, 0), images=False)
    field.run(1, images=False)
    field.supervised.request(Home())
    navigator, now = field.supervised.navigator, field.supervised.now
    for step in range(1, 700):  # without the planner, which would take a minute
        field.supervised.tick(now + step / 10)
        pose = field.pose.advanced(Velocity(-3, 0), step / 10)
        field.supervised.on_odometry(now + step / 10, pose, LEVEL, STOP, ("odom", "base_link"))
    assert navigator.has_goal
    field.supervised.request(Home())
    assert "the way home is lost" in field.progress.reason


def test_depth_that_was_asked_for_must_keep_coming():
    field = Field()
    field.supervised.expect_depth()
    assert "no depth yet" in field.drive(Route([(20, 0)], "odom"), 0.2).reason
    field.layers = {"depth": np.zeros(MASK.shape, np.float32)}
    assert field.run(0.5).linear > 0
    field.layers = {}
    plan = field.run(0.5)
    assert (plan.linear, plan.reason) == (0, "depth stopped")
    assert field.run(0.5, images=False).reason == "navigability stopped"


def test_a_trail_is_followed_across_a_pause():
    survey = Survey(make_survey(0, 20))
    supervised = survey.supervised
    for goal, steps in ((Trail(12), 60), (Resume(), 120)):
        supervised.request(goal)
        plan = [survey.step() for _ in range(steps)][-1]
        supervised.supervisor.cancel("paused")
    assert plan.state is State.ARRIVED
    assert math.dist(survey.pose[:2], survey.world.trail.point_at(12)) < 2


def test_the_trials_sum_up_both_ways(tmp_path):
    planned = trials.plan_trials(range(1), 12, tmp_path)
    planned[0].run()
    _, *rows = trials.table(trials.summarise(planned))
    assert [row[:4] for row in rows] == [["out", "1", "1", "0"], ["home", "1", "1", "0"]]


def test_a_short_survey_keeps_to_the_trail_and_finds_home_by_landmarks():
    survey = Survey(make_survey(1, 60))
    out = survey.go_out()
    survey.receiver.fix = lambda *_: None
    survey._yaw_drift = 0.005  # which alone would end 9 m from home
    home = survey.go_home()
    assert out.finished and out.metres_on_trail > 0.9 * out.metres
    assert home.finished
