"""afrda label, with the real SAM 2 and DETR."""

import cv2
import numpy as np
import pytest

from afrda_segmentation import InputError
from afrda_segmentation.images import write_image
from afrda_training.datasets.compositing import read_cutout
from afrda_training.datasets.labelled import IGNORED
from afrda_training.datasets.sources import open_source
from afrda_training.labelling.command import label
from afrda_training.recipe import Source
from support.stand_in_robot import LABELLERS, downloaded

PROMPTS = """\
navigable: [lawn]
blocking: [ball]
photographs:
  day 1/ball: {lawn: [[[10, 90], [90, 70]]], ball: [[40, 47, 60, 73]]}
"""
ROWS, COLUMNS = np.indices((240, 320))
BALL = np.hypot(ROWS - 144, COLUMNS - 160) < 30


@pytest.fixture
def photographs(tmp_path):
    rgb = np.where(ROWS[..., None] < 90, (150, 190, 250), (60, 150, 50))
    rgb = np.where(BALL[..., None], (220, 30, 30), rgb)
    rgb = cv2.blur(np.random.default_rng(0).normal(rgb, 2).clip(0, 255).astype(np.uint8), (2, 2))
    write_image(tmp_path / "in/day 1/ball.png", rgb)
    (tmp_path / "prompts.yaml").write_text(PROMPTS)
    return tmp_path / "in"


@pytest.mark.skipif(not all(map(downloaded, LABELLERS)), reason="'./run test' downloads them")
def test_prompts_become_a_dataset_and_cutouts(photographs, tmp_path):
    label(photographs, tmp_path / "out", tmp_path / "prompts.yaml", detect=True)
    frames = open_source(Source(root=tmp_path / "out"))
    labels, names = frames[0][1], frames.classes.names
    ball = np.isin(labels, [names.index("ball"), names.index("obstacle")])
    assert (ball & BALL).sum() / (ball | BALL).sum() > 0.85
    assert (labels[200:] == names.index("lawn")).mean() > 0.95 and (labels[:80] == IGNORED).all()
    (cutout,) = (tmp_path / "out/cutouts").glob("ball_*")
    assert read_cutout(cutout).shape[:2] == pytest.approx((60, 60), abs=5)
    assert (tmp_path / "out/previews/day 1/ball.jpg").is_file()


@pytest.mark.parametrize(
    ("wrong", "right", "complaint"),
    [
        ("bal: [[40", "ball: [[40", r"names \['bal'\]"),
        ("60, 47, 40", "40, 47, 60", "is not left, top, right, bottom"),
        ("[10, 900]", "[10, 90]", "less than or equal to 100"),
        ("ball.png:", "day 1/ball:", "where a name looks like 'day 1/ball'"),
        ("[lawn, person]", "[lawn]", "must block"),
    ],
)
def test_a_wrong_prompt_is_named_and_nothing_is_written(
    photographs, tmp_path, wrong, right, complaint
):
    (tmp_path / "prompts.yaml").write_text(PROMPTS.replace(right, wrong))
    with pytest.raises(InputError, match=complaint):
        label(photographs, tmp_path / "out", tmp_path / "prompts.yaml")
    assert not (tmp_path / "out").exists()
