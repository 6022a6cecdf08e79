"""Adapting the shipped models to one drive."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from afrda_segmentation import Segmenter
from afrda_segmentation.model_folder import SHIPPED_MODEL
from afrda_training.adaptation.distillation import near_specks
from afrda_training.checkpoint import Checkpoint
from afrda_training.commands import train
from afrda_training.drive.driven_ground import without_hazards
from afrda_training.earlier_runs import StartingPoint
from afrda_training.export import WEIGHTS_FILE
from afrda_training.networks.adapter import Adapter, NewGround
from afrda_training.taxonomy import FOREST
from support.drives import MOUNT, frames, write_bag


def ground(probabilities):
    return probabilities[:, FOREST.navigable_ids].sum(dim=1)


@given(st.integers(0, 2**32 - 1), st.floats(0.5, 20))
def test_an_adapter_opens_only_what_looks_like_its_new_ground(seed, sharpness):
    torch.manual_seed(seed)
    earlier, adapted = (sharpness * torch.randn(2, 1, len(FOREST.names), 9, 9)).softmax(dim=2)
    adapter, alike = Adapter([4] * 4, len(FOREST.names), 8), 7 + torch.zeros(1, 4, 9, 9)
    unfitted = adapter.corrected(earlier, adapted, 0 * alike, FOREST)
    adapter.new_ground.fit(7 + torch.randn(500, 4), torch.zeros(500, len(FOREST.names)))
    on_it, off_it = (adapter.corrected(earlier, adapted, one, FOREST) for one in (alike, alike + 4))
    for result in (unfitted, off_it):
        assert (ground(result) <= ground(earlier) + 1e-6).all()
    wet = earlier[:, np.isin(FOREST.names, ["water", "puddle"])].sum(dim=1)
    assert (ground(on_it) <= ground(earlier) + 1e-6)[wet > 0.34].all()
    plain = (ground(earlier) < 0.1) & (ground(adapted) > 0.9) & (wet < 1e-6)
    torch.testing.assert_close(ground(on_it)[plain], ground(adapted)[plain])
    slight = (ground(earlier).logit(1e-6) - ground(adapted).logit(1e-6)).abs() < 2
    torch.testing.assert_close(ground(on_it)[slight], ground(earlier)[slight])
    torch.testing.assert_close(on_it.sum(dim=1), torch.ones(1, 9, 9))


@pytest.mark.parametrize(("wet", "opens"), [("puddle", True), ("water", False)])
def test_new_ground_may_look_as_wet_as_the_drive_did_and_no_wetter(wet, opens):
    def belief(name):
        return 0.01 + 0.89 * torch.eye(len(FOREST.names))[FOREST.names.index(name)]

    adapter = Adapter([4] * 4, len(FOREST.names), 8)
    adapter.new_ground.fit(torch.randn(500, 4), belief("puddle").expand(500, -1))
    earlier, adapted = (belief(name)[None, :, None, None] for name in (wet, "grass"))
    result = adapter.corrected(earlier, adapted, torch.zeros(1, 4, 1, 1), FOREST)
    assert bool(ground(result) > 0.5) == opens


def test_a_speck_amid_new_ground_resembles_it_and_a_larger_thing_does_not():
    new_ground, features = NewGround(4, 1), torch.zeros(1, 4, 32, 48)
    new_ground.fit(torch.randn(500, 4, generator=torch.manual_seed(0)), torch.zeros(500, 1))
    features[..., 4:10, 4:10] = features[..., 12:28, 24:44] = 9
    resemblance = new_ground(features)[0, 0]
    assert resemblance[4:10, 4:10].min() == 1 and not resemblance[17:23, 29:39].any()


@pytest.mark.parametrize(
    ("thing", "unlabelled"),
    [
        pytest.param(np.s_[100:108, 90:102], True, id="leaf"),
        pytest.param(np.s_[90:120, 80:110], False, id="rock"),
        pytest.param(np.s_[40:46, 90:98], False, id="far rock"),
        pytest.param(np.s_[40:120, 90:92], False, id="stake"),
    ],
)
def test_the_teacher_is_not_believed_about_a_near_speck(thing, unlabelled):
    blocked = np.zeros((128, 192), bool)
    blocked[thing] = True
    assert (near_specks(blocked) == (blocked & unlabelled)).all()


def test_a_walker_is_cut_out_of_the_track_and_a_leaf_is_not():
    probabilities = np.zeros((len(FOREST.names), 100, 100))
    probabilities[FOREST.names.index("person"), 20:50, 20:30] = 1
    probabilities[FOREST.names.index("obstacle"), 80:83, 80:83] = 1
    clear = without_hazards(np.ones((100, 100), bool), probabilities, FOREST.names)
    assert not clear[20:53, 18:32].any() and clear[60:].all()


@pytest.fixture(scope="module")
def run(dinov2, tmp_path_factory):
    folder = tmp_path_factory.mktemp("one drive")
    bag = write_bag(folder / "bag", 120, settings=MOUNT)
    changes = ["steps=6", "batch_size=2", "target.max_frames=6"]
    train(target=bag, out=folder / "run", changes=changes, small_only=True)
    return folder / "run"


def test_a_drive_on_known_ground_opens_nothing(run):
    assert not Checkpoint.load(run).network["adapter.new_ground.farthest"]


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


def test_a_new_adapter_begins_from_the_head_and_a_trained_one_stays_as_it_is(run):
    stored, part = Checkpoint.load(run), "head.stages.1.lateral.conv.weight"
    new = StartingPoint.at(SHIPPED_MODEL, stored.recipe.network, 0).network.state_dict()
    assert new[f"adapter.{part}"].equal(new[part])
    assert not new["adapter.head.classifier.weight"].any()
    again = StartingPoint.at(run / "model", stored.recipe.network, 0).network.state_dict()
    assert again[f"adapter.{part}"].equal(stored.network[f"adapter.{part}"])
    assert not again[f"adapter.{part}"].equal(again[part])


def test_a_checkpoint_whose_adapter_knows_no_new_ground_opens(run):
    stored = Checkpoint.load(run)
    older = {name: one for name, one in stored.network.items() if "new_ground" not in name}
    network = replace(stored, network=older).build_network()
    assert not network.adapter.new_ground.farthest
    torch.testing.assert_close({name: network.state_dict()[name] for name in older}, older)
