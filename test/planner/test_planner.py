import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afrda_simulation.flat.renderer import Renderer
from afrda_simulation.flat.terrain import Terrain
from afrda_simulation.gazebo.husky import CAMERA, HEIGHT, ROBOT
from afrda_simulation.obstacles import Kind, Obstacle, Obstacles
from povnav_planner import Planner, Pose, Robot, Settings, State, Tilt
from povnav_planner.geometry import LEVEL
from support.views import LEVEL_CAMERA, ORIGIN, view

BLOCKED = np.zeros((480, 640), np.uint8)


def planner_to(x, y, camera=CAMERA, robot=ROBOT, **settings):
    planner = Planner(camera, robot, Settings(**settings))
    planner.set_goal(x, y)
    return planner


def at_full_speed(**settings):
    planner, pose = planner_to(30, 0, **settings), ORIGIN
    for frame in range(50):
        plan = planner.step(view(), pose, frame / 10)
        pose = pose._replace(x=pose.x + plan.linear / 10)
    assert plan.linear == ROBOT.max_speed
    return planner, pose


@pytest.mark.parametrize("columns", [np.s_[:], np.s_[:320], np.s_[320:]])
def test_ground_well_above_the_horizon_stops_the_robot(columns):
    planner, mask = planner_to(9, 0, camera=LEVEL_CAMERA), view(camera=LEVEL_CAMERA)
    assert planner.step(mask, ORIGIN, 0.0).linear > 0
    mask[:, columns] = 255
    plan = planner.step(mask, ORIGIN, 0.1)
    assert (plan.linear, plan.angular, plan.state) == (0, 0, State.WAITING)
    assert "above the horizon" in plan.reason


@given(st.floats(0, 0.33), st.floats(-0.25, 0.25), st.floats(-0.2, 0.2))
def test_a_real_hill_is_not_above_the_horizon_however_the_robot_leans(slope, pitch, roll):
    hill, tilt = Terrain.ridge(51, 50, slope), Tilt(roll, pitch)
    mask = Renderer(LEVEL_CAMERA, ROBOT).render(Obstacles([]).prisms, hill, ORIGIN, tilt)
    plan = planner_to(9, 0, camera=LEVEL_CAMERA).step(mask, ORIGIN, 0.0, tilt=tilt)
    assert plan.state != State.WAITING


def test_without_a_goal_nothing_moves():
    plan = Planner(CAMERA, ROBOT).step(view(), ORIGIN, 0.0)
    assert (plan.linear, plan.angular, plan.state) == (0, 0, State.IDLE)


@pytest.mark.parametrize("memory", [True, False])
@pytest.mark.parametrize("mask", [BLOCKED, view((0.75, 0.1, 0.15)), view((0.9, -0.2, 0.05))])
def test_a_blocked_image_or_an_obstacle_at_the_bumper_never_gives_forward_speed(mask, memory):
    for planner, pose in (at_full_speed(memory=memory), (planner_to(9, 0, memory=memory), ORIGIN)):
        plans = [planner.step(mask, pose, 5 + frame / 10) for frame in range(120)]
        assert max(plan.linear for plan in plans) <= 0
        assert all(plan.reason for plan in plans)


@pytest.mark.parametrize(
    ("row", "width", "height", "stops"),
    [
        (400, 14, 14, False),
        (470, 14, 10, False),
        (400, 60, 14, False),
        (400, 6, 60, True),
        (400, 110, 14, False),
        (400, 220, 14, True),
    ],
)
def test_a_pebble_or_a_leaf_is_driven_over_but_a_stake_or_a_stick_is_not(row, width, height, stops):
    (planner, pose), mask = at_full_speed(), view()
    mask[row : row + height, 310 : 310 + width] = 0
    speeds = [planner.step(mask, pose, 5 + frame / 10).linear for frame in range(5)]
    assert (speeds[-1] < ROBOT.max_speed) == stops


@pytest.mark.parametrize(
    ("seen_before", "rows", "stops"), [(True, 30, False), (True, 200, True), (False, 30, True)]
)
def test_a_sliver_at_the_images_foot_stops_the_robot_unless_that_ground_was_seen(
    seen_before, rows, stops
):
    (planner, pose), mask = at_full_speed() if seen_before else (planner_to(9, 0), ORIGIN), view()
    mask[-rows:, 200:440] = 0
    assert (planner.step(mask, pose, 5.0).linear == 0) == stops


def test_a_leaf_in_front_of_someone_far_off_is_not_their_foot():
    (planner, pose), leaf = at_full_speed(), np.s_[410:450, 310:330]
    mask = view((pose.x + 5, 0, 0.3), pose=pose)
    people = ~mask & view()
    mask[leaf] = 0
    assert planner.step(mask, pose, 5.0, people=people).linear > 0.8
    people[leaf] = 255
    assert planner.step(mask, pose, 5.1, people=people).linear == 0


@pytest.mark.parametrize("known", [True, False])
def test_a_mask_that_spills_from_a_known_trunk_to_the_images_foot_is_no_newcomer(known):
    planner, pose = at_full_speed()
    trunk = (pose.x + 1.5, 0, 0.2)
    for frame in range(10):
        planner.step(view(*[trunk] * known, pose=pose), pose, 5 + frame / 10)
    mask = view(trunk, pose=pose)
    mask[300:, 300:340] = 0
    planner.step(mask, pose, 6.0)
    assert (len(planner.memory.newcomers_within(pose, 2)) == 0) == known


@pytest.mark.parametrize(
    ("change", "stops"), [({"width": 1.5}, True), ({"ground_clearance": 0.4}, False)]
)
def test_what_counts_as_a_pebble_follows_from_the_ground_clearance_alone(change, stops):
    planner, mask = planner_to(9, 0, robot=replace(ROBOT, **change), memory=False), view()
    mask[350:400, 300:345] = 0  # 10 cm across and high
    assert (planner.step(mask, ORIGIN, 0.0).proximity < 1) == stops


def test_a_mark_that_wanders_over_someone_who_lies_still_is_no_crossing():
    (planner, pose), reasons = at_full_speed(), []
    body = [(pose.x + 2.8, left, 0.2) for left in np.arange(0, 1.3, 0.1)]
    for frame in range(10):
        people = ~view(body[-1 - frame], pose=pose)
        reasons.append(planner.step(view(*body, pose=pose), pose, 5 + frame / 10, people=people))
    assert not any("giving way" in plan.reason for plan in reasons)


@pytest.mark.parametrize("marked", [True, False])
def test_only_someone_in_the_people_mask_is_given_way_to(marked):
    (planner, pose), reasons = at_full_speed(), []
    for frame in range(10):
        mask = view((pose.x + 2.8, 1 - frame / 10, 0.28), pose=pose)
        plan = planner.step(mask, pose, 5 + frame / 10, people=~mask * marked)
        reasons.append(plan.reason)
    assert any("giving way" in reason for reason in reasons) == marked


@given(st.floats(1.3, 3), st.floats(-0.5, 0.5), st.integers(1, 8))
def test_a_few_frames_that_miss_a_log_do_not_erase_many_that_saw_it(x, y, misses):
    planner, log = Planner(CAMERA, ROBOT), Obstacles([Obstacle(Kind.LOG, x, y, 0.12, 1, 1.5)])
    seen = Renderer(CAMERA, ROBOT).render(log.prisms, Terrain(), ORIGIN, LEVEL)
    for frame, mask in enumerate([seen] * 30 + [view()] * misses):
        planner.step(mask, ORIGIN, frame / 10)
    assert log[0].distance(planner.memory.obstacles_within(ORIGIN, 5)).min() < 0.06


@given(st.floats(2.0, 2.6), st.floats(-0.3, 0.3), st.integers(8, 18))
def test_a_bush_that_is_missed_for_a_while_is_not_free_inside(x, y, misses):
    planner = Planner(CAMERA, ROBOT)
    for frame, mask in enumerate([view((x, y, 0.6))] * 30 + [view()] * misses):
        planner.step(mask, ORIGIN, frame / 10)
    assert not planner.memory.is_free(np.array([(x, y), (x + 0.2, y)])).any()


def test_a_trunk_that_seemed_farther_from_afar_leaves_no_mark_in_its_own_shadow():
    planner, far_off, ghost = Planner(CAMERA, ROBOT), Pose(-1.5, 0, 0), np.array([(3.7, 0.0)])
    for frame in range(5):
        planner.step(view((3.7, 0, 0.15), pose=far_off), far_off, frame / 10)
    assert planner.memory.is_guess(ghost).all()
    for frame in range(5, 15):
        planner.step(view((2.2, 0, 0.15)), ORIGIN, frame / 10)
    assert planner.memory.is_unseen(ghost).all() and not planner.memory.is_free(ghost).any()


def test_a_far_view_does_not_erase_a_near_one():
    planner, far_off = Planner(CAMERA, ROBOT), Pose(-3.5, 0, 0)
    for frame in range(10):
        planner.step(view((1.6, 0, 0.2)), ORIGIN, frame / 10)
    for frame in range(10, 50):
        planner.step(view(), far_off, frame / 10)
    assert len(planner.memory.obstacles_within(ORIGIN, 2))


@given(st.floats(1.0, 1.3), st.floats(-0.3, 0.3), st.floats(0.2, 0.35), st.booleans())
def test_a_trunk_whose_foot_is_below_the_image_has_no_free_ground_in_it(x, y, radius, seen_before):
    planner, trunk = Planner(CAMERA, ROBOT), (x + 0.2, y, radius)
    for frame, back in enumerate([*np.linspace(2, 0, 20)] * seen_before + [0] * 10):
        pose = Pose(0.2 - back, 0, 0)
        planner.step(view(trunk, pose=pose), pose, frame / 10)
    inside = Obstacle(Kind.TREE, *trunk[:2], radius - 0.1).outline
    beyond_the_start = inside[np.hypot(*(inside - (0.2, 0)).T) > 0.85]
    assert not planner.memory.is_free(beyond_the_start).any()


def test_changing_the_speed_limit_does_not_renew_the_planners_patience():
    planner = planner_to(9, 0)
    for frame in range(260):
        planner.set_speed_limit(0.5 + frame % 2 / 2)
        plan = planner.step(BLOCKED, ORIGIN, frame / 10)
    assert plan.state is State.UNREACHABLE


def test_layers_that_do_not_fit_the_mask_and_bad_settings_are_named():
    with pytest.raises(ValueError, match=r"cost image is \(48, 64\)"):
        planner_to(9, 0).step(view(), ORIGIN, 0.0, cost=BLOCKED[:48, :64])
    with pytest.raises(ValueError, match="serch"):
        Settings(serch=False)
    with pytest.raises(ValueError, match="positive number of metres"):
        planner_to(9, 0).follow_trail(math.nan)


def test_a_slow_model_slows_the_robot():
    planner, pose, speeds = planner_to(30, 0), ORIGIN, []
    for frame in range(40):
        speeds.append(planner.step(view(), pose, frame / 4).linear)
        pose = pose._replace(x=pose.x + speeds[-1] / 4)
    assert max(speeds) == pytest.approx(0.6)


def test_unseen_ground_is_entered_at_a_creep():
    planner = planner_to(30, 0)
    planner.step(view(), Pose(-0.3, 0, 0), -1.0)  # the ground round the start is trusted
    plans = [planner.step(view(), Pose(-0.02, 0, 0), frame / 10) for frame in range(20)]
    assert max(plan.linear for plan in plans) == planner.settings.creep_speed
    assert plans[-1].state is State.CREEPING


@pytest.mark.parametrize(("goal", "turn"), [((-9, 0.5), 1), ((-9, -0.5), -1), ((0, 9), 1)])
def test_a_goal_beside_or_behind_is_turned_to_on_the_spot(goal, turn):
    plan = planner_to(*goal).step(view(), ORIGIN, 0.0)
    assert (plan.linear, np.sign(plan.angular)) == (0, turn)


def test_the_path_is_as_wide_as_the_robot_and_passes_the_tree():
    mask = view((3, 0.1, 0.3))
    plan = planner_to(12, 0, memory=False).step(mask, ORIGIN, 0.0)
    assert plan.pog == (319.5, 0)
    assert plan.hog[0] > 320
    assert plan.alignment < 0
    assert plan.proximity == pytest.approx(2.7 - ROBOT.length / 2, abs=0.1)
    path = cv2.fillPoly(BLOCKED.copy(), [plan.path.round().astype(np.int32)], 1) > 0
    assert mask[path].all()
    left, right = CAMERA.project([(2, ROBOT.width / 2), (2, -ROBOT.width / 2)])
    assert path[round(left[1])].sum() == pytest.approx(right[0] - left[0], rel=0.1)


def test_specks_and_the_robots_own_deck_are_not_obstacles():
    camera, robot = replace(CAMERA, x=-0.1), replace(ROBOT, height=HEIGHT)
    mask = view(camera=camera, robot=robot)
    assert not mask[-1, 320]
    mask[100::7, ::7] = 0
    plan = planner_to(9, 0, camera, robot).step(mask, ORIGIN, 0.0)
    assert plan.proximity > 5
    assert plan.linear > 0


def test_a_reported_nod_does_not_move_an_obstacle():
    planner, nod = planner_to(9, 0, memory=False), Tilt(0.05, 0.1)
    level = planner.step(view((3, 0, 0.3)), ORIGIN, 0.0)
    nodding = planner.step(view((3, 0, 0.3), tilt=nod), ORIGIN, 0.05, tilt=nod)
    assert nodding.proximity == pytest.approx(level.proximity, abs=0.1)


def test_too_much_tilt_ends_the_drive():
    planner, pose = at_full_speed()
    assert "tilted 23°" in planner.step(view(), pose, 5.0, tilt=Tilt(0.4, 0)).reason
    assert planner.step(view(), pose, 5.1).linear == 0


def test_what_leaves_the_view_is_remembered_and_what_has_gone_is_forgotten():
    planner, away = planner_to(9, 0), Pose(0, 0, 2.0)
    planner.step(view((2.5, 0, 0.2)), ORIGIN, 0.0)
    planner.step(view(), away, 1.0)
    assert len(planner.memory.obstacles_within(ORIGIN, 3))
    for frame in range(5):
        planner.step(view(), ORIGIN, 2 + frame / 10)
    assert not len(planner.memory.obstacles_within(ORIGIN, 3))
    planner.step(view(), away, 3.0)
    assert planner.memory.is_free(np.array([2.5, 0]))
    planner.step(view(), away, 3.0 + planner.settings.free_lifetime)
    assert not planner.memory.is_free(np.array([2.5, 0]))


@pytest.mark.parametrize("goal", [0.8, 2.0, 15.0])
def test_turning_wheels_in_a_still_scene_are_stuck_and_never_arrive(goal):
    planner, mask = planner_to(goal, 0), view((4, 1.5, 0.3), (6, -2, 0.2))
    for frame in range(60):
        plan = planner.step(mask, Pose(0.03 * frame, 0, 0), frame / 10)
    assert (plan.state, plan.linear) == (State.STUCK, 0)


def test_bad_values_stop_the_robot():
    planner, pose = at_full_speed()
    for bad_pose, stamp in ((Pose(math.nan, 0, 0), 5.0), (pose, math.inf), (pose, 1.0)):
        plan = planner.step(view(), bad_pose, stamp)
        assert (plan.linear, plan.angular, plan.state) == (0, 0, State.WAITING)
    assert planner.step(view(), pose, 5.0).linear == pytest.approx(0.1)
    with pytest.raises(ValueError, match="not finite"):
        planner.set_goal(math.nan, 0)
    assert planner.step(view(), pose, 5.1).linear == 0
    with pytest.raises(ValueError, match="uint8"):
        planner.step(view() / 255, pose, 5.2)


COORDINATES = st.floats(-1e4, 1e4)


@given(
    seed=st.integers(0, 2**32),
    size=st.sampled_from([(640, 480), (160, 120), (1, 1), (1280, 960)]),
    start=st.builds(Pose, COORDINATES, COORDINATES, st.floats(-50, 50)),
    leap=st.sampled_from([0.0, 0.1, 40.0]),
    limits=st.tuples(*[st.floats(0.05, 2)] * 3),
    memory=st.booleans(),
)
def test_commands_are_finite_and_within_limits(seed, size, start, leap, limits, memory):
    rng, robot = np.random.default_rng(seed), Robot(0.99, 0.67, *limits)
    planner = planner_to(*(start[:2] + rng.normal(0, 6, 2)), robot=robot, memory=memory)
    last, openness = 0.0, rng.choice([0.5, 0.97, 1.0])
    for frame in range(12):
        blocks = (rng.random(rng.integers(1, 30, 2)) < openness).astype(np.uint8) * 255
        mask = cv2.resize(blocks, size, interpolation=cv2.INTER_NEAREST)
        plan = planner.step(mask, Pose(*(start + rng.normal(0, leap, 3))), frame / 10)
        assert abs(plan.linear) <= robot.max_speed
        assert abs(plan.angular) <= robot.max_turn_rate
        assert abs(plan.linear) <= abs(last) + robot.max_acceleration / 10 + 1e-9
        assert plan.reason
        last = plan.linear


@given(st.floats(2, 4), st.floats(0.15, 0.5), st.floats(0.15, 0.35), st.booleans())
def test_mirroring_an_off_centre_scene_mirrors_the_turn(x, y, radius, memory):
    mask = view((x, y, radius))
    plan, mirrored = (  # the search's coarse grid does not lie evenly about the robot
        planner_to(12, 0, memory=memory, search=False).step(image, ORIGIN, 0.0)
        for image in (mask, mask[:, ::-1])
    )
    assert plan.angular <= 0 <= mirrored.angular
    assert plan.alignment == pytest.approx(-mirrored.alignment, abs=0.05)


@pytest.mark.parametrize("aside", [-6, -1.5, 1, 3])
def test_the_ground_below_the_first_view_is_crossed_at_a_creep_and_nearly_straight(aside):
    planner = planner_to(9, aside)
    planner.step(view(), Pose(-0.3, 0, 0), -1.0)
    plan = [planner.step(view(), Pose(0.12, 0, 0), frame / 10) for frame in range(15)][-1]
    assert plan.angular * aside > 0
    assert abs(plan.angular) < 0.31 * plan.linear and plan.linear <= Settings().creep_speed
