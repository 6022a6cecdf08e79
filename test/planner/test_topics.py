"""What the node makes of messages that arrive late, early or not at all."""

import json
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from povnav_planner.layers import LAYERS, Pairing
from povnav_planner.safety.own_commands import OwnCommands
from povnav_planner.steps import Step

TOPICS = ("navigability", *LAYERS)


def image(stamp):
    return SimpleNamespace(header=SimpleNamespace(stamp=stamp))


@given(st.lists(st.permutations(TOPICS), min_size=2, max_size=6))
def test_masks_get_their_own_layers_in_whatever_order_they_come(frames):
    pairing, paired = Pairing(), []
    for stamp, topics in enumerate(frames):
        paired += filter(None, [pairing.add(topic, image(stamp)) for topic in topics])
    assert [one.mask for one in paired] == [*map(image, range(len(frames)))]
    assert all(one.layers == dict.fromkeys(LAYERS, one.mask) for one in paired[1:])


def test_layers_that_stop_hold_up_one_mask_only():
    pairing = Pairing()
    pairing.add("cost", image(0))
    assert pairing.add("navigability", image(1)) is None
    assert all(pairing.add("navigability", image(stamp)) == (image(stamp), {}) for stamp in (2, 3))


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
