"""Adapting the shipped models to one drive."""

import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from afrda_segmentation import Segmenter
from afrda_segmentation.model_folder import SHIPPED_MODEL
from afrda_training.checkpoint import Checkpoint
from afrda_training.commands import train
from afrda_training.export import WEIGHTS_FILE
from afrda_training.networks.adapter import keeping_hazards
from afrda_training.taxonomy import FOREST, HAZARDS
from support.drives import MOUNT, frames, write_bag


@given(st.integers(0, 2**32 - 1), st.floats(0.5, 20))
def test_no_adaptation_opens_what_was_probably_a_hazard(seed, sharpness):
    logits = torch.randn(2, 1, len(FOREST.names), 9, 9, generator=torch.manual_seed(seed))
    earlier, adapted = (sharpness * logits).softmax(dim=2)
    kept = keeping_hazards(earlier, adapted, FOREST)[0]
    suspected = earlier[0, np.isin(FOREST.names, HAZARDS)].sum(dim=0) > 0.34
    torch.testing.assert_close(kept[:, suspected], earlier[0][:, suspected])
    torch.testing.assert_close(kept.sum(dim=0), torch.ones(9, 9))


@pytest.fixture(scope="module")
def run(dinov2, tmp_path_factory):
    folder = tmp_path_factory.mktemp("one drive")
    bag = write_bag(folder / "bag", 120, settings=MOUNT)
    changes = ["steps=6", "batch_size=2", "target.max_frames=6"]
    train(target=bag, out=folder / "run", changes=changes, small_only=True)
    return folder / "run"


def test_a_drive_alone_gives_a_checked_model_and_a_report(run):
    model = Segmenter(run / "model")
    assert model.manifest.check.passed and model.manifest.check.against == "forest-small"
    assert (model.segment(next(frames(1))).navigability > 0).mean() > 0.8
    findings = json.loads((run / "report/report.json").read_text())
    assert "track is in view" in findings["track"] and findings["unfamiliar"]["after"] < 5
    assert (run / "target" / findings["worth_labelling"][0]["name"]).exists()
    assert not (run / "model-large").exists()


def test_the_shipped_weights_stay_as_they_are_and_each_model_gains_a_part(run):
    shipped, small = (
        load_file(SHIPPED_MODEL / WEIGHTS_FILE),
        load_file(run / "model" / WEIGHTS_FILE),
    )
    torch.testing.assert_close({name: small[name] for name in shipped}, shipped, atol=0, rtol=0)
    assert small["adapter.head.classifier.weight"].any()
    assert len(Checkpoint.load(run / "teacher").network["familiarity.driven"]) > 20
