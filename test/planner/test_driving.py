"""The planner in closed loop, in the flat simulator."""

import itertools
import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afrda_simulation.flat.flaws import Drivetrain, speckle
from afrda_simulation.flat.mission import Mission, Simulation
from afrda_simulation.flat.renderer import Renderer
from afrda_simulation.flat.suites import SUITES, fence, make_mission, wall
from afrda_simulation.flat.terrain import Terrain
from afrda_simulation.flat.trail import WindingTrail
from afrda_simulation.gazebo.husky import CAMERA, ROBOT
from afrda_simulation.obstacles import Kind, Obstacle, Obstacles
from povnav_planner import Planner, Pose, Settings, State, Tilt
from povnav_planner.geometry import STOP, Velocity
from povnav_planner.mapping.evidence import EvidenceMap
from povnav_planner.motion import Forecast
from povnav_planner.navigation.navigator import Navigator
from povnav_planner.povnav import hog
from povnav_planner.safety.glance import Glance
from povnav_planner.safety.guard import Guard
from support.views import view


def pen(gap):
    """A closed yard whose only way out is a gap straight ahead."""
    corners = [(4, gap / 2 + 0.1), (4, 3), (-2, 3), (-2, -3), (4, -3), (4, -gap / 2 - 0.1)]
    return Mission(Obstacles(itertools.starmap(wall, itertools.pairwise(corners))), (8, 0))


@pytest.mark.parametrize("suite", SUITES)
def test_a_mission_of_each_suite_arrives_untouched(suite):
    simulation = Simulation(make_mission(suite, 1))
    outcome = simulation.run()
    assert (outcome.arrived, outcome.contacts) == (True, 0)
    assert simulation.mission.trail is None or simulation.share_on_trail > 0.95


def test_the_hog_is_what_avoids_trunks(monkeypatch):
    def arrivals():
        missions = [make_mission("dense", seed) for seed in range(3)]
        return sum(Simulation(one, Settings(search=False)).run().arrived for one in missions)

    def along_the_pog(aim, *_):
        return hog.HorizonGoal(math.atan2(aim[1], aim[0]), 1.0)

    assert arrivals() == 3
    monkeypatch.setattr(hog, "horizon_goal", along_the_pog)
    assert arrivals() == 0


@settings(max_examples=8)
@given(st.floats(-0.6, 0.6))
def test_on_open_ground_the_way_is_straight_on_any_bearing(bearing):
    goal = Pose(0, 0, bearing)
    simulation = Simulation(Mission(Obstacles(), tuple(goal.to_world((14, 0)))))
    assert simulation.run().arrived
    assert np.abs(goal.to_body(np.array(simulation.track)[:, :2])[:, 1]).max() < 0.25


@pytest.mark.parametrize("seed", range(3))
def test_flickering_specks_do_not_stop_the_robot_but_a_thin_stake_among_them_does(seed):
    stake = Obstacle(Kind.TREE, 12, 0, 0.015)
    simulation = Simulation(Mission(Obstacles([stake]), (16, 0), mask_flaw=speckle, seed=seed))
    speeds = [(simulation.pose.x, simulation.step().linear) for _ in range(90)]
    assert min(speed for x, speed in speeds if x > 1.5) > 0
    assert simulation.run().arrived and simulation.least_gap > 0.2


@pytest.mark.parametrize("seed", range(4))
def test_a_rock_no_bigger_than_a_speck_is_avoided_though_the_camera_nods(seed):
    rock = Obstacles([Obstacle(Kind.ROCK, 7, 0.05 * seed, 0.08)])
    assert Simulation(Mission(rock, (10, 0), nod=math.radians(3), seed=seed)).run().arrived


@pytest.mark.parametrize("limit", [6, 20])
def test_a_goal_across_a_river_is_given_up_within_the_detour_limit(limit):
    river = Obstacles(Obstacle(Kind.PUDDLE, 6, y, 1, 3, math.pi / 2) for y in range(-60, 60, 3))
    simulation = Simulation(Mission(river, (25, 0)), Settings(detour_limit=limit))
    outcome = simulation.run()
    assert (outcome.ending, outcome.reason) == ("unreachable", "no route to the goal")
    assert limit / 3 < max(abs(pose.y) for pose in simulation.track) < limit + 0.5


@pytest.mark.parametrize("radius", [0.35, 2.0])
def test_a_waypoint_in_a_thicket_is_passed_closely_and_reported(radius):
    thicket = Obstacles([Obstacle(Kind.BUSH, 6, 3, radius)])
    simulation = Simulation(Mission(thicket, (12, 0), waypoints=((2, 0), (6, 3))))
    assert simulation.step().metres_left == pytest.approx(2 + 5 + math.hypot(6, 3), abs=0.3)
    assert simulation.run().arrived
    plan = simulation.step()
    assert (plan.state, plan.missed_waypoints) == (State.ARRIVED, (1,))
    assert 0.1 < simulation.least_gap < 1.2


def test_a_trail_is_followed_through_switchbacks_to_where_it_ends():
    trail = WindingTrail(45, 1.8, 1.35, 40, 2.5)
    simulation = Simulation(Mission(Obstacles(), trail.point_at(45), trail=trail, trail_metres=200))
    outcome = simulation.run()
    assert (outcome.ending, outcome.reason) == ("unreachable", "the trail ends")
    assert outcome.goal_error < 3 and simulation.share_on_trail > 0.95


def test_a_trail_cannot_be_followed_where_there_is_none():
    assert Simulation(Mission(Obstacles(), trail_metres=20)).run().reason == "no trail in view"


def test_a_person_is_passed_slowly_and_a_metre_away_but_closer_in_a_narrow_place():
    def passing(*walls):
        person = Obstacle(Kind.PERSON, 7, 0.3, 0.25)
        simulation = Simulation(Mission(Obstacles([person, *walls]), (13, 0), marks_people=True))
        assert simulation.run().arrived
        gaps = np.array([Obstacles([person]).gap_to(ROBOT, pose) for pose in simulation.track])
        at = int(gaps.argmin())
        return gaps[at], 10 * simulation.track[at].distance_to(simulation.track[at - 1])

    gap, speed = passing()
    assert gap >= 1 and speed < 0.8
    gap, speed = passing(*fence([(-2, -1.5), (15, -1.5)]), *fence([(-2, 1.2), (15, 1.2)]))
    assert 0.2 < gap < 1 and speed < 0.6


def test_a_wide_gap_is_taken():
    assert Simulation(pen(1.2)).run().arrived


def test_a_narrow_gap_is_refused_with_a_reason():
    simulation = Simulation(pen(0.6))
    outcome = simulation.run()
    assert outcome.ending == "unreachable"
    assert outcome.reason in ("no route to the goal", "no progress for 25 s")
    assert max(pose.x for pose in simulation.track) < 3.4


def test_a_goal_inside_a_tree_is_given_up():
    outcome = Simulation(Mission(Obstacles([Obstacle(Kind.TREE, 5, 0, 0.35)]), (5, 0))).run()
    assert (outcome.ending, outcome.contacts) == ("unreachable", 0)


def test_only_memory_leaves_a_dead_end():
    corners = [(2, 1.5), (6, 1.5), (6, -1.5), (2, -1.5)]
    mission = Mission(Obstacles(itertools.starmap(wall, itertools.pairwise(corners))), (9, 0))
    assert Simulation(mission).run().arrived
    assert not Simulation(mission, Settings(memory=False)).run().arrived


def test_waypoints_are_passed_in_order_with_smooth_commands():
    simulation, waypoints = Simulation(Mission(Obstacles(), (0, 4))), [(4, 0), (4, 4), (0, 4)]
    simulation.planner.set_waypoints(waypoints)
    plans = [simulation.step() for _ in range(300)]
    assert plans[-1].state is State.ARRIVED
    distances = np.linalg.norm(np.array(simulation.track)[:, None, :2] - waypoints, axis=2)
    assert (distances.min(axis=0) < 0.7).all()
    assert (np.diff(distances.argmin(axis=0)) > 0).all()
    commands = [(plan.linear, plan.angular) for plan in plans if not plan.state.is_final]
    assert np.abs(np.diff(commands, axis=0)).max() < 0.1001


def test_a_new_goal_replaces_the_old_and_cancel_stops():
    simulation = Simulation(Mission(Obstacles(), (20, 0)))
    for _ in range(40):
        simulation.step()
    simulation.planner.set_goal(3, -9)
    assert simulation.step().angular < 0
    simulation.planner.cancel()
    plan = simulation.step()
    assert (plan.linear, plan.angular, plan.state) == (0, 0, State.CANCELLED)


@pytest.mark.parametrize("gap_ahead", [0.65, 0.8, 1.5])
def test_between_two_people_the_robot_touches_neither(gap_ahead):
    lane = [wall((-2, side), (12, side)) for side in (-0.8, 0.8)]
    simulation = Simulation(Mission(Obstacles(lane), (10, 0)))
    for _ in range(60):
        simulation.step()
    assert simulation.pose.x > 3

    def step_in(x):
        people = [*simulation.mission.obstacles, Obstacle(Kind.PERSON, x, 0, 0.25)]
        simulation.mission = replace(simulation.mission, obstacles=Obstacles(people))

    step_in(simulation.pose.x + 0.75 + gap_ahead)
    while simulation.velocity.linear > 0:
        simulation.step()
    step_in(simulation.pose.x - 0.75 - 0.25)
    for _ in range(150):
        simulation.step()
    assert simulation.least_gap > 0


def test_the_robot_waits_for_someone_crossing_and_does_not_turn_after_them():
    simulation, reasons = Simulation(Mission(Obstacles(), (10, 0), marks_people=True)), set()
    while not (plan := simulation.step()).state.is_final:
        person = Obstacle(Kind.PERSON, 5, 3.5 - 0.8 * simulation.time, 0.25)
        simulation.mission = replace(simulation.mission, obstacles=Obstacles([person]))
        reasons.add(plan.reason)
    assert plan.state is State.ARRIVED
    assert "giving way to someone who is crossing" in reasons
    assert simulation.least_gap > 0.8
    assert max(abs(pose.y) for pose in simulation.track) < 0.5


@pytest.mark.parametrize(("pause", "goes_round"), [(4, False), (60, True)])
def test_someone_who_pauses_in_the_lane_is_waited_for_but_not_for_ever(pause, goes_round):
    simulation = Simulation(Mission(Obstacles(), (10, 0), marks_people=True))
    for _ in range(350):
        left = 3.2 - 0.8 * (simulation.time - np.clip(simulation.time - 4, 0, pause))
        person = Obstacles([Obstacle(Kind.PERSON, 5, left, 0.25)])
        simulation.mission = replace(simulation.mission, obstacles=person)
        plan = simulation.step()
    assert plan.state is State.ARRIVED
    assert (max(abs(pose.y) for pose in simulation.track) > 0.8) == goes_round


@pytest.mark.parametrize("rate", [4, 10, 30])
def test_a_crossing_is_noticed_at_any_frame_rate(rate):
    planner, renderer, here = Planner(CAMERA, ROBOT), Renderer(CAMERA, ROBOT), Pose(0, 0, 0)
    planner.set_goal(9, 0)
    for stamp in np.arange(0, 2.5, 1 / rate):
        person = Obstacles([Obstacle(Kind.PERSON, 2.6, 2.2 - 0.8 * stamp, 0.25)])
        mask = renderer.render(person.prisms, Terrain(), here, Tilt(0, 0))
        plan = planner.step(mask, here, stamp, people=~mask)
    assert "giving way" in plan.reason


def test_people_who_stand_before_a_nodding_camera_are_not_given_way_to():
    people = [Obstacle(Kind.PERSON, x, y, 0.22) for x, y in ((4, -1.7), (7, 1.7))]
    simulation = Simulation(
        Mission(Obstacles(people), (9, 0), nod=math.radians(3), marks_people=True)
    )
    assert not any("giving way" in simulation.step().reason for _ in range(150))
    assert simulation.pose.x > 8


@pytest.mark.parametrize("side", [-1, 1])
def test_someone_who_lies_still_is_not_given_way_to_as_they_leave_the_image(side):
    lying = Obstacle(Kind.LYING, 6, 1.9 * side, 0.27, length=1.2, yaw=-0.7 * side)
    simulation = Simulation(Mission(Obstacles([lying]), (10, 0), marks_people=True))
    assert not any("giving way" in simulation.step().reason for _ in range(120))


def test_the_simulator_notices_a_contact():
    simulation = Simulation(Mission(Obstacles([Obstacle(Kind.PUDDLE, 0.75, 0, 0.1)]), (5, 0)))
    outcome = simulation.run()  # the puddle starts in the camera's blind zone
    assert (outcome.arrived, outcome.contacts) == (False, 1)
    assert simulation.pose.x == pytest.approx(0.65 - 0.495, abs=0.03)


def test_the_planners_state_does_not_grow_with_distance():
    import pickle

    simulation, sizes = Simulation(Mission(Obstacles(), (1000, 0))), []
    for metres in (30, 60):
        for _ in range(350):
            simulation.step()
        assert simulation.pose.x > metres
        sizes.append(len(pickle.dumps(simulation.planner)))
    assert sizes[1] == pytest.approx(sizes[0], abs=1000)


def test_trials_resume_and_draw_their_failures(afrda, tmp_path):
    arguments = ["trials", "--suite", "dead-ends", "--no-memory", "--out", tmp_path, "--json"]
    afrda(*arguments, "--seeds", 1)
    first = tmp_path / "dead-ends-no-memory" / "0.json"
    written = first.stat().st_mtime_ns
    summary = json.loads(afrda(*arguments, "--seeds", 2))["dead-ends"]
    assert first.stat().st_mtime_ns == written
    assert (
        len(list(tmp_path.glob("failures/*.png"))) == summary["missions"] - summary["arrivals"] > 0
    )
    assert "no suite 'wood'" in afrda("trials", "--suite", "wood", "--out", tmp_path, status=1)


@pytest.mark.parametrize("suite", ["walker", "unmarked-walker"])
def test_with_someone_about_the_robot_drives_nearly_straight_or_turns_on_the_spot(suite):
    simulation, bends = Simulation(make_mission(suite, 1)), []
    while not (plan := simulation.step()).state.is_final:
        if simulation.planner._surroundings.people.about and plan.linear > 0.3:
            bends.append(abs(plan.angular) / plan.linear)
    assert len(bends) > 50 and np.percentile(bends, 95) < 0.31


@pytest.mark.parametrize(("suite", "seed"), [("banks", 20007), ("crests", 40017)])
def test_a_skyline_that_keeps_its_distance_is_not_taken_for_slipping_wheels(suite, seed):
    assert Simulation(make_mission(suite, seed)).run().arrived


@pytest.mark.parametrize(("behind", "aside"), [(0.7, 0.0), (1.25, 0.15), (1.25, -0.15)])
def test_no_waypoint_draws_the_robot_into_a_trunk_that_another_hides(behind, aside):
    trunks = Obstacles(
        [Obstacle(Kind.TREE, 2.8, 0, 0.28), Obstacle(Kind.TREE, 2.8 + behind, aside, 0.28)]
    )
    simulation = Simulation(
        Mission(trunks, (8, 0), waypoints=tuple((x / 2, 0) for x in range(1, 16)))
    )
    assert simulation.run().arrived and simulation.least_gap > 0.1


@pytest.mark.parametrize(("suite", "seed"), [("undergrowth", 40079), ("crests", 10)])
def test_a_bend_keeps_clear_of_ground_that_the_camera_has_not_swept(suite, seed):
    """In these worlds something stands inside a bend: beside the view, and then too near for it."""
    outcome = Simulation(make_mission(suite, seed)).run()
    assert outcome.arrived and outcome.least_clearance > 0.1


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("wary", [True, False])
def test_with_someone_about_a_turn_on_the_spot_looks_past_the_way_on(side, wary):
    glance, yaws, way = Glance(), [0.0], side * 1.5
    while True:
        turn = glance.alignment(way - yaws[-1], yaws[-1], 0.0, wary)
        if turn is None and abs(way - yaws[-1]) < 0.2:
            break
        yaws.append(yaws[-1] + 0.1 * (way - yaws[-1] if turn is None else turn))
    assert (max(side * yaw for yaw in yaws) > side * yaws[-1] + 0.15) == wary


def test_a_robot_that_creeps_over_unseen_ground_can_stop_and_turn_on_the_spot():
    simulation = Simulation(Mission(Obstacles(), (20, 0)))
    while simulation.pose.x < 0.15:
        simulation.step()
    simulation.planner.set_goal(0, 10)
    while simulation.pose.yaw < 1:
        simulation.step()
    assert simulation.pose.x < 0.4


def test_the_tail_does_not_swing_over_unseen_ground_while_there_is_room_to_drive_on():
    assert Simulation(make_mission("dead-ends", 57028)).run().least_clearance > 0.1


def test_the_route_keeps_its_distance_from_someone_who_stands():
    person = Obstacle(Kind.PERSON, 7, 0.0, 0.25)
    simulation = Simulation(Mission(Obstacles([person]), (13, 0), marks_people=True))
    while simulation.pose.x < 3:
        plan = simulation.step()
    assert person.distance(plan.route).min() > 1


@pytest.mark.parametrize("walks", [True, False])
def test_only_a_walker_keeps_the_robot_from_bending_to_their_side(walks):
    aim, person, nothing = np.array([3.0, 1.5]), np.array([(-0.5, 1.8)]), np.empty((0, 2))
    goal = hog.horizon_goal(aim, 9, person, nothing, person, walks, None, ROBOT, Settings())
    assert goal.bearing == pytest.approx(0 if walks else math.atan(1 / 2), abs=0.1)


@pytest.mark.parametrize(
    ("command", "point"),
    [
        (Velocity(0.2, 0), (0.6, 0.3)),
        (Velocity(0, 0.4), (0.4, 0.45)),
        (Velocity(0, 0.4), (-0.4, -0.45)),
    ],
)
@pytest.mark.parametrize("scale", [1, 2])
def test_no_corner_is_brought_up_to_ground_that_was_never_seen(command, point, scale):
    ahead, unseen = Forecast(Pose(0, 0, 0), command, command), scale * np.array([point])
    guard = Guard(ROBOT, Settings(), ahead, 0.1, unseen[:0], None, 1, unseen)
    assert (guard.first_allowed(command, True, False)[0] == command) == (scale == 2)


def test_a_goal_beside_a_trail_is_not_driven_past():
    trail = WindingTrail(40, 2.0, 0.7, 50)
    x, y = trail.point_at(22)
    simulation = Simulation(Mission(Obstacles(), (x - 3, y - 2), trail=trail))
    outcome = simulation.run()
    assert outcome.arrived and outcome.seconds < 30


def test_someone_who_keeps_beside_a_turning_robot_is_not_driven_into():
    outcome = Simulation(make_mission("unmarked-walker", 50032)).run()
    assert outcome.arrived and outcome.least_clearance > 0.1


@pytest.mark.parametrize(("width", "yaw"), [(1.2, 1.3), (1.0, 1.9), (5, 2.4)])
def test_a_ditch_is_mapped_to_its_far_side_and_its_corners_are_not_cut(width, yaw):
    ditch = Obstacle(Kind.DITCH, 5 + width / 2, 0, width / 2, 3, yaw, depth=0.6)
    mission = Mission(Obstacles([ditch]), (9 + width, 0), unmasked=(Kind.DITCH,), depth=True)
    outcome = Simulation(mission).run()
    assert outcome.arrived and outcome.least_clearance > 0.3


@pytest.mark.parametrize(("skid", "turn", "allowed"), [(1, 1, True), (1, 3, False), (0, 3, True)])
def test_the_farther_a_turn_the_more_room_it_needs_from_what_is_out_of_view(skid, turn, allowed):
    pose, post = Pose(0, 0, 0), np.array([(-0.8, 0.0)])
    ground = EvidenceMap(ROBOT, Settings(), pose, 0.0)
    ground.block(post)
    guard = Guard(ROBOT, Settings(), Forecast(pose, STOP, STOP), 0.1, post, ground, skid)
    assert guard.has_room_to_turn(turn) == allowed


def test_a_turn_that_slides_does_not_touch_someone_who_came_up_to_the_bumper():
    mission = replace(make_mission("walker", 16), drivetrain=Drivetrain(pivot=0.17))
    assert Simulation(mission).run().least_clearance > 0.08


@pytest.mark.parametrize("seed", [56008, 56013])
def test_a_robot_with_no_room_to_turn_between_a_ditch_and_a_trunk_gets_out(seed):
    outcome = Simulation(make_mission("ditches", seed)).run()
    assert outcome.arrived and outcome.least_clearance > 0.2


@pytest.mark.parametrize(("turn_rate", "least", "most"), [(0, 24, 26), (0.4, 34, 38)])
def test_a_first_look_round_is_progress_but_spinning_on_is_not(turn_rate, least, most):
    navigator = Navigator(Settings())
    navigator.set_waypoints([(9, 0)])
    for seconds in np.arange(0, 60, 0.1):
        navigator.advance(Pose(0, 0, turn_rate * seconds), 0.1)
        if navigator.result:
            break
    assert least < seconds < most


@pytest.mark.parametrize(("swings", "allowed"), [(0, True), (4, False)])
def test_turning_to_and_fro_needs_more_room_from_what_is_out_of_view(swings, allowed):
    pose, post = Pose(0, 0, 0), np.array([(-0.3, -0.55)])
    planner = Planner(CAMERA, ROBOT)
    planner.step(view(), pose, 0.0)
    planner.memory.block(post)
    for frame, yaw in enumerate([0.4, 0.0] * swings, 1):
        planner.step(view(), pose._replace(yaw=yaw), frame / 10)
    guard = Guard(ROBOT, Settings(), Forecast(pose, STOP, STOP), 0.1, post, planner.memory, 1)
    assert guard.has_room_to_turn(0.15) == allowed
