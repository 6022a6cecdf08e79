import pytest

from povnav_planner import Settings, State
from povnav_planner.navigation.navigator import Navigator
from povnav_planner.safety.supervisor import OTHER_COMMANDS, Supervisor

INTERVENTIONS = {
    "emergency stop": lambda one: [one.lock("emergency_stop", on, 1.0) for on in (True, False)],
    "safety stop": lambda one: [one.lock("safety_stop", on, 1.0) for on in (True, False)],
    "link was lost": lambda one: [one.pad_link(lost, 1.0) for lost in (False, True)],
    "link was regained": lambda one: [one.pad_link(lost, 1.0) for lost in (True, False)],
    "publishing on cmd_vel": lambda one: one.teleoperated(1.0, OTHER_COMMANDS),
    "person is driving": lambda one: one.teleoperated(1.0),
    "clock went backwards": lambda one: one.clock_rewound(),
}


def engaged():
    navigator = Navigator(Settings())
    supervisor = Supervisor(navigator, ["camera"])
    supervisor.heard("camera", 0.0)
    navigator.set_waypoints([(9, 0)])
    supervisor.started(0.0)
    assert supervisor.veto(0.0) is None
    return supervisor, navigator


@pytest.mark.parametrize("cause", INTERVENTIONS)
@pytest.mark.parametrize("waiting", [False, True])
def test_after_an_intervention_only_a_new_goal_moves_the_robot(cause, waiting):
    supervisor, navigator = engaged()
    if waiting:
        supervisor.fault("camera", "smudged")
    INTERVENTIONS[cause](supervisor)
    supervisor.heard("camera", 1.9)
    assert cause in supervisor.veto(1.9).reason
    navigator.set_waypoints([(9, 0)])
    supervisor.started(1.9)
    assert supervisor.veto(1.9) is None


@pytest.mark.parametrize(("outage", "resumes"), [(1.9, True), (2.1, False)])
def test_a_short_outage_pauses_and_a_long_one_cancels(outage, resumes):
    supervisor, _ = engaged()
    assert supervisor.veto(0.4).state is State.WAITING
    supervisor.heard("camera", outage)
    assert (supervisor.veto(outage) is None) == resumes


def test_a_source_that_never_began_gives_its_excuse_too():
    supervisor = Supervisor(Navigator(Settings()), ["camera"])
    supervisor.excuses["camera"] = "it is dark"
    assert supervisor.problem(0.0) == "no camera yet: it is dark"


def test_zeros_end_two_seconds_after_the_goal_but_never_while_it_waits():
    supervisor, _ = engaged()
    assert supervisor.veto(1.0) and supervisor.should_command(1.0)
    supervisor.cancel("enough")
    assert [supervisor.should_command(now) for now in (1.5, 3.4, 3.6)] == [True, True, False]


def test_a_keyboard_on_the_same_topic_meets_one_zero_at_most():
    supervisor, _ = engaged()
    supervisor.teleoperated(0.1, OTHER_COMMANDS)
    assert [supervisor.should_command(now) for now in (0.1, 0.15, 1.0)] == [True, False, False]
