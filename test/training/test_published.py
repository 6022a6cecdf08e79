"""Importing the authors' checkpoints, against outputs of their own code."""

import collections
import contextlib
import json
import math
import zlib
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.special import log_softmax

from afrda_segmentation import InputError, Segmenter, segmenter
from afrda_training.published import weights
from afrda_training.published.command import import_checkpoint
from afrda_training.published.network import PublishedAfrda

SAMPLED = np.s_[:, 3::8, 3::8]


def synthetic(name, shape):
    """The weights that the reference outputs were made with."""
    noise = np.random.default_rng(zlib.crc32(name.encode())).standard_normal(shape)
    if len(shape) > 1:
        quiet, loud = name.endswith(("attn.proj.weight", "fc2.weight")), "DualA" in name
        gain = 0.25 if quiet else 4 if loud or "conv_seg" in name else 1
        centred = noise - noise.mean(axis=tuple(range(1, len(shape))), keepdims=True)
        return gain * centred / math.sqrt(math.prod(shape[1:]))
    if name.endswith("running_var"):
        return 1 + 0.1 * np.abs(noise)
    return 0.1 * noise + name.endswith(("weight", "alpha"))


@pytest.fixture(scope="module")
def parity(reference_folder):
    return np.load(reference_folder / "afrda_parity.npz")


@pytest.fixture(scope="module")
def state(reference_folder):
    rows = (reference_folder / "afrda_checkpoint_keys.tsv").read_text().splitlines()[1:]
    shapes = {name: json.loads(shape) for name, shape, *_ in (row.split("\t") for row in rows)}
    return {
        name: torch.tensor(synthetic(name.removeprefix("model."), shape), dtype=torch.float32)
        for name, shape in shapes.items()
        if name.startswith("model.")
    }


@pytest.fixture(scope="module")
def checkpoint(state, tmp_path_factory):
    path = tmp_path_factory.mktemp("published") / "iter_40000.pth"
    teacher = {"ema_model.decode_head.DualA.alpha": torch.zeros(())}
    entries = {f"module.{name}": tensor for name, tensor in (state | teacher).items()}
    meta = {"PALETTE": np.zeros((24, 3), np.uint8), "CLASSES": ("dirt", "sand")}
    torch.save({"state_dict": collections.OrderedDict(entries), "meta": meta}, path)
    return path


@pytest.fixture(scope="module")
def tensors(checkpoint):
    return weights.read_tensors(checkpoint)


@torch.no_grad()
def logits_of(tensors, image, afr):
    network = weights.build_network(tensors, 336, afr=afr)
    return network.logits(torch.from_numpy(image)[None])[0].numpy()[SAMPLED]


@pytest.mark.parametrize("case", ["small_afr_on", "small_afr_off", "wide_afr_on_per_window"])
def test_the_imported_network_matches_the_authors(parity, tensors, case):
    image = parity["image"][:, :256] if case.startswith("small") else parity["image"][:168]
    np.testing.assert_allclose(
        logits_of(tensors, image, "_on" in case), parity[case], rtol=0, atol=1e-4
    )


def test_its_export_matches_too_and_is_refused_if_too_slow(parity, tmp_path, monkeypatch):
    """MiT-B0 has the layers of MiT-B5, but 8 blocks to export and not 52."""
    state = {
        name: torch.tensor(synthetic(name, one.shape), dtype=torch.float32)
        for name, one in mit_b0(24).items()
    }
    torch.save({"state_dict": state}, tmp_path / "b0.pth")
    import_checkpoint(tmp_path / "b0.pth", tmp_path / "model", width=504, height=168)
    model = Segmenter(tmp_path / "model", "onnxruntime")
    image = parity["image"][:168]
    exported = np.log(model.backend.probabilities(image)[SAMPLED])
    expected = log_softmax(logits_of(state, image, afr=True), axis=0)
    np.testing.assert_allclose(exported, expected, rtol=0, atol=1e-3)
    assert "dirt" in model.manifest.navigable and "water" not in model.manifest.navigable
    card = (tmp_path / "model/README.md").read_text()
    assert "103,0,0" in card and "non-commercial" in card
    monkeypatch.setattr(segmenter, "SLOWEST_FRAME", 0)
    monkeypatch.setattr(segmenter, "START_UP_RUSH", 0)
    with pytest.raises(InputError, match=f"afrda train --teacher {tmp_path}/model --source"):
        model.require_real_time()


@pytest.mark.parametrize(
    ("name", "tensor", "complaint"),
    [
        ("backbone.block3.1.attn.kv.bias", None, "lacks"),
        ("decode_head.extra.weight", torch.zeros(1), "has tensors that AFRDA does not"),
        ("decode_head.DualA.reduce_attention_map.weight", torch.zeros(1, 19, 1, 1), "wrong shapes"),
        ("decode_head.DualA.alpha", torch.tensor(math.nan), "not finite"),
    ],
)
def test_a_tensor_out_of_place_is_named(small, name, tensor, complaint):
    changed = {key: one for key, one in (small | {name: tensor}).items() if one is not None}
    with pytest.raises(InputError, match=f"{complaint}.*{name}"):
        weights.build_network(changed, 336, afr=True)


@pytest.fixture(scope="module")
def small():
    return mit_b0(5)


def mit_b0(class_count):
    """A network's tensors, in the authors' names."""
    state = PublishedAfrda("mit-b0", class_count, 336, afr=True).state_dict()
    named = {
        weights._their_name(name): one for name, one in state.items() if one.is_floating_point()
    }
    return {name: torch.ones(weights._their_shape(name, one)) for name, one in named.items()}


def test_the_size_and_the_class_count_come_from_the_shapes(small, tmp_path):
    assert weights.build_network(small, 336, afr=True).head.classifier.out_channels == 5
    torch.save({"state_dict": small}, tmp_path / "five.pth")
    with pytest.raises(InputError, match=r"has 5 classes.*--classes"):
        import_checkpoint(tmp_path / "five.pth", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_no_pickled_code_runs(small, tmp_path):
    class Payload:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save({"state_dict": small, "meta": Payload()}, tmp_path / "hostile.pth")
    with contextlib.suppress(InputError):
        weights.read_tensors(tmp_path / "hostile.pth")
    assert not (tmp_path / "ran").exists()
    (tmp_path / "page.pth").write_text("<html>Sign in to download</html>")
    with pytest.raises(InputError, match="no PyTorch checkpoint"):
        weights.read_tensors(tmp_path / "page.pth")
