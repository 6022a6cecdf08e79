"""Frames that cannot be trusted, and their neighbours that can."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afrda_segmentation import Segmenter
from afrda_segmentation.frame_check import FrameCheck
from afrda_segmentation.images import read_rgb, write_image
from afrda_segmentation.legibility import grey_copy, illegible
from afrda_segmentation.segment_files import segment
from afrda_segmentation.segmentation import Segmentation
from afrda_segmentation.unfamiliarity import unfamiliar_view


@pytest.fixture(scope="module")
def frames(ycor):
    names = (ycor / "splits/train.txt").read_text().split()[::36]
    return [
        cv2.resize(read_rgb(ycor / "frames" / name / "rgb.jpg")[:, 150:875], (640, 480))
        for name in names
    ]


def exposed(rgb, share=1.0, veil=0, noise=2):
    grain = np.random.default_rng(0).standard_normal(rgb.shape, np.float32)
    return (share * rgb + (1 - share) * veil + noise * grain).round().clip(0, 255).astype(np.uint8)


def smeared(rgb, pixels):
    return cv2.blur(rgb, (pixels, 1))


def reason(rgb):
    return illegible(grey_copy(rgb))


READABLE = {
    "as taken": lambda rgb: rgb,
    "small": lambda rgb: cv2.resize(rgb, (320, 213), interpolation=cv2.INTER_AREA),
    "dusk": lambda rgb: exposed(rgb, 0.35),
    "haze": lambda rgb: exposed(rgb, 0.5, veil=200),
    "a slow turn": lambda rgb: smeared(rgb, 7),
    "a turn": lambda rgb: smeared(rgb, 15),
    "a turn at dusk": lambda rgb: exposed(smeared(rgb, 15), 0.35),
}
UNREADABLE = {
    "night": ("dark", lambda rgb: exposed(rgb, 0.03, noise=8)),
    "late dusk": ("dark", lambda rgb: exposed(rgb, 0.1, noise=5)),
    "a lamp": ("dark", lambda rgb: cv2.circle(exposed(rgb, 0.03), (99, 99), 50, (255,) * 3, -1)),
    "dense fog": ("fog", lambda rgb: exposed(rgb, 0.15, veil=200)),
}


@pytest.mark.parametrize("condition", READABLE)
def test_a_readable_frame_is_trusted(frames, condition):
    assert {reason(READABLE[condition](rgb)) for rgb in frames} == {""}


@pytest.mark.parametrize("condition", UNREADABLE)
def test_an_unreadable_frame_is_doubted(frames, condition):
    word, spoil = UNREADABLE[condition]
    assert all(word in reason(spoil(rgb)) for rgb in frames)


@pytest.mark.parametrize("blur", [(70, 1), (1, 70), (45, 45)])
def test_strong_blur_is_nearly_always_doubted(frames, blur):
    assert np.mean(["blurred" in reason(cv2.blur(rgb, blur)) for rgb in frames]) >= 0.85


@pytest.mark.parametrize(("level", "word"), [(4, "dark"), (120, "featureless"), (253, "blinded")])
def test_a_covered_or_blinded_camera_is_doubted(level, word):
    assert word in reason(exposed(np.full((480, 640, 3), level)))


@pytest.mark.parametrize("noise", [0, 2, 5])
@pytest.mark.parametrize("level", [5, 128, 250])
def test_a_lens_with_its_lower_half_covered_is_doubted(frames, level, noise):
    frame = frames[0].copy()
    frame[260:] = level
    assert "covers the lens" in reason(exposed(frame, noise=noise))


@given(st.floats(0, 2 * np.pi), st.integers(40, 200), st.floats(0.4, 1))
def test_a_shaded_cover_such_as_a_hand_is_doubted(direction, contrast, tint):
    rows, columns = np.mgrid[-0.5:0.5:480j, -0.5:0.5:640j]
    shade = 128 + contrast * 0.7 * np.sin(
        2 * (rows * np.cos(direction) + columns * np.sin(direction))
    )
    assert "the lens" in reason(exposed(shade[..., None] * (1, tint, tint**2), noise=3))


def test_smooth_ground_is_not_taken_for_a_cover(frames):
    frame = frames[0].copy()
    frame[260:] = exposed(frame[260:], 0.08, veil=110)
    assert reason(frame) == ""


def test_a_doubted_frame_has_nothing_navigable(segmenter, frames):
    result = segmenter.segment(exposed(frames[0], 0.08, noise=4))
    assert "dark" in result.doubt
    assert not result.navigability.any() and (result.cost == 255).all()


def test_segment_says_which_images_it_doubts_and_why(frames, tmp_path, capsys):
    write_image(tmp_path / "in/day.png", frames[0])
    write_image(tmp_path / "in/night.png", exposed(frames[0], 0.05))
    segment([tmp_path / "in"], tmp_path / "out")
    said = capsys.readouterr().err
    assert "night.png: the frame is dark" in said and "day.png" not in said
    assert not read_rgb(tmp_path / "out/night_mask.png").any()


def test_most_frames_of_a_camera_on_its_side_are_doubted_and_no_upright_one(segmenter, frames):
    assert {segmenter.segment(rgb).doubt for rgb in frames} == {""}
    turned = (np.rot90(rgb, 1 + 2 * (index % 2)) for index, rgb in enumerate(frames))
    assert np.mean(["on its side" in segmenter.segment(rgb).doubt for rgb in turned]) > 0.6


def answering(answer, once=False):
    """A segmenter whose network gives this answer from now on, to every frame or just once."""
    segmenter = Segmenter(backend="onnxruntime")
    sound, calls = segmenter.backend.probabilities, []

    def probabilities(rgb):
        calls.append(values := sound(rgb))
        if not once or len(calls) == 1:
            values[:] = np.reshape(answer(segmenter.manifest.class_names), (-1, 1, 1))
        return values

    segmenter.backend.probabilities = probabilities
    return segmenter


@pytest.mark.parametrize("name", ["grass", "high_vegetation"])
def test_one_class_everywhere_is_doubted_only_if_the_network_is_stuck(frames, name):
    def one_class(names):
        return [one == name for one in names]

    stuck = answering(one_class).segment(frames[0])
    assert "network" in stuck.doubt and not stuck.navigability.any()
    filling_the_view = answering(one_class, once=True).segment(frames[0])
    assert filling_the_view.doubt == ""
    assert (filling_the_view.navigability == 255 * (name == "grass")).all()


def test_a_network_that_turns_to_nan_is_doubted(frames):
    assert "NaN" in answering(lambda names: [np.nan] * len(names)).segment(frames[0]).doubt


def test_only_the_stream_doubts_a_frame_that_repeats(segmenter, frames):
    check = FrameCheck()
    doubts = [check.doubt(rgb, segmenter.segment(rgb)) for rgb in (*frames[:2], frames[1].copy())]
    assert doubts[:2] == ["", ""] and "frozen" in doubts[2]
    assert segmenter.segment(frames[1]).doubt == ""


@pytest.mark.parametrize(
    ("ground", "doubted"),
    [
        pytest.param(np.s_[:0], True, id="none"),
        pytest.param(np.s_[80:150], True, id="only beyond it"),
        pytest.param(np.s_[80:, :60], False, id="a way past it"),
    ],
)
def test_unfamiliar_ground_is_a_doubt_unless_known_ground_reaches_the_robot(ground, doubted):
    classes, mask = np.zeros((2, 240, 320), np.uint8)
    classes[80:], classes[ground], mask[ground] = 7, 1, 255
    doubt = unfamiliar_view(Segmentation(mask, classes, mask, mask, mask), 7)
    assert ("the ground is unfamiliar" in doubt) == doubted
