"""A frozen teacher with a bank of familiar ground, on sources that label different things."""

import numpy as np
import pytest
import torch

from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.images import write_image
from afrda_training.checkpoint import Checkpoint
from afrda_training.commands import train
from afrda_training.datasets.labelled import IGNORED, read_mask
from afrda_training.networks.familiarity import Familiarity
from afrda_training.recipe import FamiliaritySettings
from afrda_training.taxonomy import FOREST

GRASS, PERSON, UNFAMILIAR = map(FOREST.names.index, ("grass", "person", "unfamiliar"))
GREEN, BLUE = (60, 180, 60), (40, 40, 220)
RECIPE = """\
sources:
  - {root: toy data}
  - {root: hikers, classes: {hiker: [person]}, unlabelled: [not_person], taught: true}
teacher:
  network: &small
    {encoder: resnet10t, pretrained: false, input_width: 128, input_height: 64}
  steps: 2
network: *small
steps: 40
batch_size: 4
lr: 2e-3
warmup_steps: 2
"""
HIKERS = """\
masks: indices
classes: [{name: path, colour: [0, 0, 0]}, {name: hiker, colour: [9, 9, 9]}]
navigable: [path]
"""


def test_only_ground_that_resembles_the_bank_stays_navigable():
    familiarity = Familiarity(FamiliaritySettings(patches=2, threshold=0.5), width=3)
    probabilities = torch.zeros(1, len(FOREST.names), 1, 2)
    probabilities[:, GRASS], probabilities[:, PERSON] = 0.75, 0.25
    features = torch.tensor([[5.0, 1.0], [1.0, 0.0], [0.0, 5.0]]).view(1, 3, 1, 2)
    assert familiarity(probabilities, features, FOREST)[0, GRASS].max() < 1e-6
    familiarity.bank[1, 0] = 1
    gated = familiarity(probabilities, features, FOREST)[0, [GRASS, UNFAMILIAR, PERSON], 0]
    torch.testing.assert_close(gated, torch.tensor([[0.75, 0], [0, 0.75], [0.25, 0.25]]))


def test_what_closely_matches_driven_ground_is_ground_unless_it_is_a_hazard():
    familiarity = Familiarity(FamiliaritySettings(patches=1, driven_patches=1), width=2)
    familiarity.driven[0, 0] = 1
    features = torch.tensor([[1.0, 1.0, 1.0], [0.1, 0.1, 2.0]]).view(1, 2, 1, 3)
    probabilities = torch.zeros(1, len(FOREST.names), 1, 3)
    probabilities[0, [UNFAMILIAR, PERSON, GRASS], 0, [0, 1, 2]] = 1
    navigable = familiarity(probabilities, features, FOREST)[0, FOREST.navigable_ids].sum(dim=0)
    torch.testing.assert_close(navigable[0], torch.tensor([1.0, 0, 0]), atol=1e-3, rtol=0)


def hiker(column):
    rgb = np.random.default_rng(column).normal(GREEN, 8, (64, 128, 3)).astype(np.uint8)
    labels = np.full((64, 128), IGNORED, np.uint8)
    rgb[:, column : column + 40], labels[:, column : column + 40] = BLUE, 1
    return rgb, labels


def test_one_run_learns_sources_with_other_classes_and_partial_labels(workspace, tmp_path):
    (tmp_path / "toy data").symlink_to(workspace / "toy data")
    for column in range(0, 88, 11):
        for part, picture in zip(("images", "masks"), hiker(column), strict=True):
            write_image(tmp_path / "hikers" / part / f"{column:02d}.png", picture)
    (tmp_path / "hikers/classes.yaml").write_text(HIKERS)
    (tmp_path / "recipe.yaml").write_text(RECIPE)
    run, teacher = tmp_path / "run", ["steps=40", "batch_size=4", "lr=2e-3", "warmup_steps=2"]
    teacher += ["network.frozen=true", "network.familiarity={patches: 64, threshold: 0.1}"]
    changes = [f"teacher.{change}" for change in [*teacher, "whole_frame_share=0"]]
    train(tmp_path / "recipe.yaml", out=run, data_root=tmp_path, changes=changes)

    bank = Checkpoint.load(run / "teacher").network["familiarity.bank"]
    torch.testing.assert_close(bank.norm(dim=1), torch.ones(64))
    taught = read_mask(run / "teacher_labels_of_source_1/000000.png", colours=False)
    assert ((taught == PERSON) == (hiker(0)[1] == 1)).all() and taught.max() < len(FOREST.names)
    segmenter = Segmenter(run / "model")
    assert segmenter.manifest.class_names == FOREST.names
    result = segmenter.segment(hiker(5)[0])
    assert result.people[:, 12:38].mean() > 230 and not result.people[:, 60:].any()
    assert result.navigability[:, 60:].mean() > 200


def test_familiarity_without_its_class_is_refused_before_training(workspace, tmp_path):
    changes = ["network.frozen=true", "network.familiarity={}"]
    with pytest.raises(InputError, match="set taxonomy to forest"):
        train(workspace / "toy.yaml", out=tmp_path, data_root=workspace, changes=changes)
