"""What the node makes of messages that arrive late, early or not at all."""

import json
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from povnav_planner.layers import LAYERS, Pairing
from povnav_planner.safety.own_commands import OwnCommands
from povnav_planner.steps import Step


def image(second):
    return SimpleNamespace(header=SimpleNamespace(stamp=SimpleNamespace(sec=second, nanosec=0)))


@given(st.lists(st.permutations(LAYERS), min_size=2, max_size=6))
def test_a_mask_waits_for_its_own_layers_in_whatever_order_they_come(frames):
    pairing = Pairing()
    for second, names in enumerate(frames):
        for name in names:
            assert pairing.is_due(image(second)) == (second > 0)
            pairing.add(name, image(second))
        assert not pairing.is_due(image(second))
        assert pairing.layers_of(image(second)) == dict.fromkeys(LAYERS, image(second))


def test_layers_that_stop_hold_up_one_mask_only():
    pairing = Pairing()
    pairing.add("cost", image(0))
    assert pairing.is_due(image(1))
    assert pairing.layers_of(image(1)) == {}
    assert not pairing.is_due(image(2))


def test_a_layer_that_is_ahead_of_the_masks_is_kept_for_its_own():
    pairing = Pairing()
    pairing.add("cost", image(2))
    assert not pairing.is_due(image(1))
    assert pairing.layers_of(image(1)) == {}
    assert pairing.layers_of(image(2)) == {"cost": image(2)}


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans())))
def test_our_own_commands_are_known_though_some_are_lost_and_a_strangers_is_not(sent):
    own = OwnCommands()
    for command, _ in sent:
        own.sent(command)
    assert not own.is_ours(9)
    assert all(own.is_ours(command) for command, arrives in sent if arrives)


def test_a_step_of_the_first_format_reads_as_one_without_layers():
    values = {"stamp": 1.0, "now": 1.1, "heard": {}, "has_goal": True, "linear": 0.3, "angular": 0}
    assert Step.from_json(json.dumps({"format_version": 1, **values})) == Step(**values, layers=())
