import pytest

from povnav_planner import State
from povnav_planner.supervisor import Supervisor

INTERVENTIONS = {
    "emergency stop": lambda one: (one.emergency_stop(True), one.emergency_stop(False)),
    "person is driving": lambda one: one.teleoperated(1.0),
    "clock went backwards": lambda one: one.clock_rewound(),
}


def engaged():
    supervisor = Supervisor(["camera"])
    supervisor.heard("camera", 0.0)
    supervisor.start(0.0)
    assert supervisor.veto(0.0) is None
    return supervisor


@pytest.mark.parametrize("cause", INTERVENTIONS)
@pytest.mark.parametrize("waiting", [False, True])
def test_after_an_intervention_only_a_new_goal_moves_the_robot(cause, waiting):
    supervisor = engaged()
    if waiting:
        supervisor.fault("camera", "smudged")
    INTERVENTIONS[cause](supervisor)
    supervisor.heard("camera", 1.9)
    assert cause in supervisor.veto(1.9).reason
    supervisor.start(1.9)
    assert supervisor.veto(1.9) is None


@pytest.mark.parametrize(("outage", "resumes"), [(1.9, True), (2.1, False)])
def test_a_short_outage_pauses_and_a_long_one_cancels(outage, resumes):
    supervisor = engaged()
    assert supervisor.veto(0.4).state is State.WAITING
    supervisor.heard("camera", outage)
    assert (supervisor.veto(outage) is None) == resumes


def test_a_goal_sent_while_a_person_is_in_charge_does_not_wait_for_them_to_finish():
    for take_charge in (lambda one: one.emergency_stop(True), lambda one: one.teleoperated(0.0)):
        supervisor = engaged()
        take_charge(supervisor)
        supervisor.start(0.1)
        supervisor.emergency_stop(False)
        supervisor.heard("camera", 1.0)
        assert "goal refused" in supervisor.veto(1.0).reason
