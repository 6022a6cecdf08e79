import math

import numpy as np
import pytest

from afrda_simulation.flat.receiver import ERROR, Receiver
from povnav_planner import Pose
from povnav_planner.geometry import Velocity, wrap
from povnav_planner.navigation.earth import Plane
from povnav_planner.navigation.gps import Gps
from povnav_planner.navigation.landmarks import Landmarks, likelihood
from povnav_planner.navigation.settings import Localisation

HERE = Plane(47.5, -122.25)


def test_a_plane_measures_true_metres_even_across_the_date_line():
    assert Plane(0, 179.9995).to_metres((0.001, -179.9995)) == pytest.approx((111.32, 110.57), 1e-4)
    assert HERE.to_metres(HERE.to_place(900, -700)) == pytest.approx((900, -700), abs=1e-3)
    assert math.hypot(*HERE.to_metres((-47.5, 57.75))) > 1e7


def test_fixes_under_trees_and_drifting_wheels_give_a_position_as_good_as_it_claims():
    errors, claims = [], []
    for seed in range(4):
        receiver = Receiver(np.random.default_rng(seed))
        gps, pose, odometry = Gps(Localisation(max_blind_distance=1000)), *[Pose(0, 0, 0)] * 2
        for time in range(500):
            if fix := receiver.fix(pose, time):
                gps.add(time, fix, 0.0, odometry)
            position = gps.position(odometry)
            assert position.heading is not None or time < 30
            errors.append(math.hypot(*position.place.to_metres(receiver.place(pose[:2]))))
            claims.append(position.error)
            turn = 0.08 * math.sin(time / 9)
            pose = pose.advanced(Velocity(1, turn), 1)
            odometry = odometry.advanced(Velocity(1.02, turn + 0.001), 1)
    assert math.sqrt(np.mean(np.square(errors))) < 1.3 * ERROR
    assert np.mean(np.less(errors, 2 * np.array(claims))) > 0.9


@pytest.mark.parametrize("wrong", [[0], [20, 21, 22, 23, 24], range(15)])
def test_fixes_that_are_far_off_are_outvoted(wrong):
    gps, heading = Gps(Localisation()), 2.5
    for time in range(60):
        east, north = time * math.cos(heading), time * math.sin(heading) + 500 * (time in wrong)
        gps.add(time, HERE.to_place(east, north), 0.0, Pose(time, 0, 0))
    position = gps.position(Pose(59, 0, 0))
    assert HERE.to_metres(position.place) == pytest.approx((east, north), abs=0.5)
    assert abs(wrap(position.heading - heading)) < 0.05


def test_a_jump_that_ends_a_dropout_is_doubted_and_then_undone():
    gps = Gps(Localisation())
    for time in (*range(60), *range(90, 97)):
        gps.add(time, HERE.to_place(time, 12 * (90 <= time < 95)), 0.0, Pose(time, 0, 0))
        position = gps.position(Pose(time, 0, 0))
        assert abs(HERE.to_metres(position.place)[1]) < 3 * position.error
    assert HERE.to_metres(position.place) == pytest.approx((96, 0), abs=0.5)


@pytest.mark.parametrize("error", [0.02, 0.3, 3.0])
def test_exact_fixes_are_never_taken_for_a_jump(error):
    gps = Gps(Localisation(gps_error=error))
    for time in range(0, 120, 2):
        gps.blind_metres += 2
        gps.add(time / 2, HERE.to_place(0, time), 0.0, Pose(time, 0, 0))
        assert gps.blind_metres == 0


def test_a_receiver_that_repeats_one_position_counts_as_lost():
    gps = Gps(Localisation())
    for time in range(400):
        gps.blind_metres += 0.3
        gps.add(time, HERE.to_place(0.3 * min(time, 100), 0), 0.0, Pose(0.3 * time, 0, 0))
    with pytest.raises(ValueError, match="lost 60 m ago: the receiver repeats one position"):
        gps.position(Pose(120, 0, 0))


def test_standing_gives_no_heading_and_an_empty_fix_no_position():
    gps, rng = Gps(Localisation()), np.random.default_rng(0)
    for place in (Plane(0, 0), Plane(math.nan, 3), Plane(91, 0)):
        gps.add(0, place, 0.0, Pose(0, 0, 0))
    with pytest.raises(ValueError, match="hold no position"):
        gps.position(Pose(0, 0, 0))
    gps.add(0, HERE, 80.0, Pose(0, 0, 0))
    with pytest.raises(ValueError, match="over 15 m off"):
        gps.position(Pose(0, 0, 0))
    for time in range(100):
        gps.add(time, HERE.to_place(*rng.normal(0, 0.5, 2)), 0.0, Pose(0, 0, 0))
    assert gps.position(Pose(0, 0, 0)).heading is None


def test_a_trail_that_goes_on_past_home_does_not_make_home_seem_farther():
    ground = np.mgrid[0:20:0.4, -4:4:0.2].reshape(2, -1).T
    trail = ground[np.abs(ground[:, 1]) < 1]
    known, seen = (
        Landmarks(trail=trail, in_view=ground),
        Landmarks(trail=trail[trail[:, 0] < 2] - (1.2, 0)),
    )
    shifts = np.array([(0, 0), (1.2, 0), (2.4, 0), (1.2, 1.6)])
    here, *farther, aside = likelihood(seen, [known], shifts)
    assert farther == pytest.approx([here] * 2, rel=0.03) and aside < here * 0.7
