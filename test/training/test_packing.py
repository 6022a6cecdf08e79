"""A run on a frozen DINOv2, packed without its encoder and completed again."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from afrda_segmentation import InputError, Segmenter
from afrda_training import commands
from afrda_training.checkpoint import Checkpoint
from afrda_training.commands import export
from afrda_training.export import Deployed
from afrda_training.networks.afrda import Afrda
from afrda_training.recipe import read_recipe
from afrda_training.taxonomy import FOREST

NETWORK = {"encoder": "dinov2-small", "frozen": True, "input_width": 128, "input_height": 64}


@pytest.fixture(scope="module")
def weights(dinov2, tmp_path_factory):
    root = tmp_path_factory.mktemp("weights")
    (root / "dinov2-small").symlink_to(dinov2)
    return root


@pytest.fixture(scope="module")
def checkpoint(workspace, weights):
    torch.manual_seed(0)
    network = NETWORK | {"familiarity": {"patches": 16, "threshold": 0.1}}
    recipe = read_recipe(workspace / "toy.yaml", {"network": network, "taxonomy": "forest"})
    state = Afrda(recipe.network, len(FOREST.names), weights).state_dict()
    state["familiarity.bank"].normal_(std=0.05)
    return Checkpoint(recipe, FOREST, 1, state, {}, {}, {})


@pytest.fixture(scope="module")
def packed(checkpoint, weights, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    checkpoint.save(run)
    export(run, run / "packed", head_only=True, encoder_weights=weights)
    return run / "packed"


def test_a_head_holds_all_that_was_trained_and_completes_to_the_network(
    checkpoint, packed, dinov2, tmp_path
):
    assert sum(path.stat().st_size for path in packed.iterdir()) < 2e6
    assert b"site-packages" not in (packed / "skeleton.onnx").read_bytes()
    head = load_file(packed / "head.safetensors")
    assert head.keys() == {name for name in checkpoint.network if not name.startswith("encoder.")}
    export(packed, tmp_path / "model", encoder_weights=dinov2)
    rgb = np.random.default_rng(1).integers(0, 256, (64, 128, 3), np.uint8)
    with torch.no_grad():
        expected = Deployed(checkpoint).eval()(torch.from_numpy(rgb)[None])[0]
    actual = Segmenter(tmp_path / "model", "onnxruntime").backend.probabilities(rgb)
    np.testing.assert_allclose(actual, expected, atol=1e-3)
    with pytest.raises(InputError, match="already exists"):
        export(packed, tmp_path / "model", encoder_weights=dinov2)
    with pytest.raises(InputError, match="lacks its encoder"):
        Segmenter(packed)


def changed(file, name, out=None):
    tensors = load_file(file)
    tensors[name] = tensors[name] + np.float32(0.5)
    save_file(tensors, out or file)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("head.safetensors", lambda file: changed(file, "familiarity.bank"), "self-check"),
        ("head.safetensors", lambda file: save_file({}, file), "another model's"),
        ("head.safetensors", lambda file: file.write_text("x"), "missing or damaged"),
        ("skeleton.onnx", lambda file: file.write_bytes(file.read_bytes()[:999]), "damaged"),
        ("skeleton.onnx", lambda file: file.write_bytes(b""), "names no encoder"),
    ],
)
def test_a_damaged_head_costs_the_install_nothing(
    packed, dinov2, tmp_path, monkeypatch, name, damage, message
):
    damage(shutil.copytree(packed, tmp_path / "packed") / name)
    installed = shutil.copytree(packed, tmp_path / "installed")
    monkeypatch.setattr(commands, "PACKED_LARGE_MODEL", tmp_path / "packed")
    monkeypatch.setattr(commands, "LARGE_MODEL", installed)
    with pytest.raises(InputError, match=message):
        export(Path("forest-large"), encoder_weights=dinov2)
    assert {path.name for path in tmp_path.iterdir()} == {"packed", "installed"}
    assert (installed / name).read_bytes() == (packed / name).read_bytes()


def test_forest_large_replaces_the_installs_own_and_no_other(packed, dinov2, tmp_path, monkeypatch):
    (tmp_path / "stale").touch()
    monkeypatch.setattr(commands, "PACKED_LARGE_MODEL", packed)
    monkeypatch.setattr(commands, "LARGE_MODEL", tmp_path)
    with pytest.raises(InputError, match="--out is missing"):
        export(packed, encoder_weights=dinov2)
    with pytest.raises(InputError, match="already exists"):
        export(Path("forest-large"), tmp_path, encoder_weights=dinov2)
    export(Path("forest-large"), encoder_weights=dinov2)
    assert (tmp_path / "model.onnx").exists() and not (tmp_path / "stale").exists()


def test_another_encoder_is_refused_both_ways(packed, dinov2, tmp_path):
    with pytest.raises(InputError, match="hf download facebook/dinov2-small"):
        export(packed, tmp_path / "out", encoder_weights=tmp_path)
    changed(dinov2 / "model.safetensors", "layernorm.bias", tmp_path / "model.safetensors")
    with pytest.raises(InputError, match="is not the facebook/dinov2-small"):
        export(packed, tmp_path / "out", encoder_weights=tmp_path)
    with pytest.raises(InputError, match="the run's encoder is not the one"):
        export(packed.parent, tmp_path / "out", head_only=True, encoder_weights=tmp_path)
    assert not (tmp_path / "out").exists()


def test_a_run_that_trained_its_encoder_has_no_head_to_pack(checkpoint, workspace, tmp_path):
    replace(checkpoint, recipe=read_recipe(workspace / "toy.yaml"), network={}).save(tmp_path)
    with pytest.raises(InputError, match="frozen DINOv2"):
        export(tmp_path, tmp_path / "out", head_only=True)
