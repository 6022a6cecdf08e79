import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from afrda_bringup.commands.replay.command import replay
from afrda_bringup.commands.replay.journal import MOST_STAGES, Journal, Status
from afrda_segmentation.images import write_image
from povnav_planner import State
from support.drives import frames
from support.pages import Page


def test_each_stop_has_its_reason_and_its_frame_and_names_stay_text(tmp_path):
    folder, name = tmp_path / "<b>Åsa & co", '5 <i>"&amp;.png'
    for index, rgb in enumerate(frames(8)):
        write_image(folder / (name if index == 5 else f"{index}.png"), rgb * (index != 2))
    (folder / name).write_text("damaged")
    replay(folder, tmp_path / "out")
    page = Page(tmp_path / "out")
    dark, damaged = page.stops
    assert dark[:2] == ["0:00.2", "0.1 s"] and "waiting: the frame is dark" in dark[2]
    assert damaged[0] == "0:00.5" and name in damaged[2]
    assert f"Replay of {folder.name}" in page.text and not page.all("b") + page.all("i")
    assert [picture[50:360, :480].max() < 10 for picture in page.pictures] == [True, True]


@given(st.lists(st.sampled_from([State.DRIVING, State.BLOCKED, State.WAITING, State.CANCELLED])))
def test_a_stop_is_each_stretch_in_which_it_does_not_move(states):
    journal, moving = Journal(recorded=False), [state is State.DRIVING for state in states]
    for time, state in enumerate(states):
        journal.note(Status(time, state, "why"), lambda: None)
    changes = np.diff([1, *moving])
    assert [stop.stages[0].stamp for stop in journal.stops] == [*np.flatnonzero(changes < 0)]
    assert [stop.ended for stop in journal.stops if stop.ended] == [*np.flatnonzero(changes > 0)]
    for stop in journal.stops:
        assert len(stop.stages) <= MOST_STAGES
        assert stop.stages[-1].state == states[(stop.ended or len(states)) - 1]


def test_a_twitch_does_not_part_two_stops_for_one_reason():
    journal = Journal(recorded=False)
    for time, reason in enumerate(["tree", "", "tree", "", "person", "", "", "", "person"]):
        state = State.BLOCKED if reason else State.CREEPING
        journal.note(Status(time / 2, state, reason), lambda: None)
    spans = [(stop.stages[0].stamp, stop.ended) for stop in journal.stops]
    assert spans == [(0, 1.5), (2, 2.5), (4, None)]
