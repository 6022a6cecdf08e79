import itertools
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from afrda_segmentation import InputError, Segmentation, Segmenter
from afrda_training.checkpoint import Checkpoint
from afrda_training.datasets.ycor import CLASS_IDS, IGNORED, YcorFrames, write_frame
from afrda_training.evaluation import Scores
from afrda_training.recipe import Recipe, read_recipe
from afrda_training.trainer import Trainer

RECIPE = """\
sources: [{root: toy data, split: train}]
network: {encoder: resnet10t, pretrained: false, input_width: 64, input_height: 64}
steps: 60
batch_size: 4
lr: 1e-3
warmup_steps: 2
checkpoint_every: 30
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Green ground on one side of a random column, and a red obstacle on the other."""
    folder, rng = tmp_path_factory.mktemp("training"), np.random.default_rng(0)
    for split, index in itertools.product(("train", "val"), range(8)):
        ground = np.broadcast_to((np.arange(96) < rng.integers(25, 70)) ^ bool(index % 2), (80, 96))
        rgb = np.where(ground[..., None], (60, 180, 60), (180, 50, 50)).astype(np.uint8)
        labels = np.where(ground, CLASS_IDS["grass"], CLASS_IDS["obstacle"]).astype(np.uint8)
        write_frame(folder / "toy data" / split / str(index), rgb, labels)
    (folder / "toy.yaml").write_text(RECIPE)
    return folder


def test_train_export_and_evaluate_learn_a_toy_task(workspace, afrda, colcon):
    run, model = workspace / "run", workspace / "model"
    arguments = (workspace / "toy.yaml", "--out", run, "--data-root", workspace)
    train = colcon.command("afrda_segmentation", "train", *arguments)
    assert "60/60" in subprocess.check_output(train, env=colcon.env, text=True)
    assert "is not empty" in afrda("train", *arguments, status=1)

    assert "of PyTorch's" in afrda("export", run, "--out", model)
    assert "already exists" in afrda("export", run, "--out", model, status=1)
    assert b"site-packages" not in (model / "model.onnx").read_bytes()

    printed = afrda("evaluate", workspace / "toy data", "--model", model, "--json", "--record")
    scores = json.loads(printed)
    assert scores["navigable_iou"] > 85
    recorded = Segmenter(model).manifest.scores["toy data/val"]
    assert recorded["navigable_iou"] == scores["navigable_iou"]


def test_a_resumed_run_ends_with_the_same_weights(workspace, tmp_path):
    recipe = read_recipe(workspace / "toy.yaml").model_copy(
        update={"steps": 10, "checkpoint_every": 3}
    )
    list(Trainer(recipe, tmp_path / "whole", workspace).steps())
    list(itertools.islice(Trainer(recipe, tmp_path / "broken", workspace).steps(), 5))
    assert len(list(Trainer(recipe, tmp_path / "broken", workspace, resume=True).steps())) == 7
    whole, broken = (Checkpoint.load(tmp_path / name).network for name in ("whole", "broken"))
    torch.testing.assert_close(whole, broken, atol=0, rtol=0)
    with pytest.raises(InputError, match="another recipe"):
        Trainer(recipe.model_copy(update={"lr": 0.1}), tmp_path / "whole", workspace, resume=True)


def test_scores_match_a_count_by_hand(segmenter):
    labels = np.array([[0, 1, 1, 6, 6, 6, 6, IGNORED]], np.uint8)
    classes = np.array([[1, 1, 6, 1, 6, 6, 6, 1]], np.uint8)
    scores = Scores(segmenter.manifest)
    scores.add(Segmentation(255 * (classes == 1), classes, np.ones((1, 8))), labels)
    assert scores.class_iou()["grass"] == 25
    expected = {"miou": (0 + 25 + 60) / 3, "navigable_iou": 50, "false_navigable": 25}
    assert scores.summary() == pytest.approx(expected)


def test_the_shipped_recipe_is_the_one_that_the_shipped_model_records(segmenter):
    recipe, provenance = read_recipe(Path("forest-small")), segmenter.manifest.provenance
    recorded = Recipe.model_validate(provenance["recipe"])
    assert recorded.model_copy(update={"sources": recipe.sources}) == recipe
    assert provenance["steps"] == recipe.steps


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("stpes: 5", "stpes: unknown key"),
        ("steps: 5", "'steps' is given twice"),
        ("seed: -1", "seed"),
        ("threshold: 0,5", "threshold"),
        ("format_version: 2", "format_version"),
        ("\tseed: 1", "not valid YAML"),
    ],
)
def test_a_bad_recipe_is_named(tmp_path, line, complaint):
    (tmp_path / "recipe.yaml").write_text(RECIPE + line)
    with pytest.raises(InputError, match=complaint):
        read_recipe(tmp_path / "recipe.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_on_windows_reads_the_same(workspace, tmp_path, encoding):
    (tmp_path / "recipe.yaml").write_text(RECIPE, encoding, newline="\r\n")
    assert read_recipe(tmp_path / "recipe.yaml") == read_recipe(workspace / "toy.yaml")


@given(st.integers(0, len(RECIPE)), st.binary(max_size=8))
def test_a_damaged_recipe_reads_or_is_refused_cleanly(workspace, position, damage):
    path = workspace / "damaged.yaml"
    path.write_bytes(RECIPE[:position].encode() + damage + RECIPE[position:].encode())
    try:
        assert read_recipe(path).sources
    except InputError as error:
        assert str(path) in str(error)


def test_bad_frames_are_named(tmp_path):
    rgb = np.zeros((8, 8, 3), np.uint8)
    write_frame(tmp_path / "train" / "a", rgb, np.full((8, 8), 40, np.uint8))
    with pytest.raises(InputError, match=r"labels\.png.*values to 41"):
        YcorFrames(tmp_path, "train")[0]
    with pytest.raises(InputError, match="no split 'val'"):
        YcorFrames(tmp_path, "val")
