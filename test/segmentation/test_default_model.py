"""Which model runs when none is named. ONNX Runtime stands in for TensorRT."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from afrda_bringup.commands.replay.cues import Cue
from afrda_bringup.commands.replay.perception import Perception
from afrda_segmentation import InputError, Segmenter, backends, model_folder
from afrda_segmentation import segmenter as segmenter_module
from afrda_segmentation.backends.cpu import OnnxRuntimeBackend
from afrda_segmentation.model_folder import SETTINGS_TOPIC, SHIPPED_MODEL


class StandIn(OnnxRuntimeBackend):
    name = "tensorrt"


@pytest.fixture
def large(tmp_path, monkeypatch):
    monkeypatch.setattr(model_folder, "LARGE_MODEL", tmp_path / "forest-large")
    monkeypatch.setattr(backends, "_open_tensorrt", StandIn)
    monkeypatch.setattr(segmenter_module, "SLOWEST_FRAME", float("inf"))
    monkeypatch.setattr(segmenter_module, "START_UP_RUSH", 0)
    return shutil.copytree(SHIPPED_MODEL, model_folder.LARGE_MODEL)


def test_forest_large_runs_where_tensorrt_does_unless_told_otherwise(large):
    assert (Segmenter().folder, Segmenter().backend_reason) == (large, "it works here")
    assert Segmenter(backend="tensorrt").folder == large
    assert Segmenter(backend="onnxruntime").folder == SHIPPED_MODEL
    assert Segmenter(SHIPPED_MODEL).folder == SHIPPED_MODEL


def no_card(*_):
    raise RuntimeError("there is no card")


@pytest.mark.parametrize(
    ("mishap", "backend", "reason"),
    [
        (lambda _, patch: patch(backends, "_open_tensorrt", no_card), "onnxruntime", "no card"),
        (lambda _, patch: patch(segmenter_module, "SLOWEST_FRAME", 0), "tensorrt", "s a frame"),
        (lambda large, _: (large / "model.onnx").write_text("x"), "tensorrt", "cannot be loaded"),
        (lambda large, _: shutil.rmtree(large), "tensorrt", "afrda export forest-large"),
    ],
)
def test_forest_small_takes_over_and_says_why(large, monkeypatch, mishap, backend, reason):
    mishap(large, monkeypatch.setattr)
    chosen = Segmenter()
    assert (chosen.folder, chosen.backend.name) == (SHIPPED_MODEL, backend)
    assert reason in chosen.backend_reason.partition("forest-large is not used")[2]


def test_a_named_model_is_never_swapped(large):
    (large / "model.onnx").write_text("x")
    with pytest.raises(InputError, match="cannot be loaded"):
        Segmenter(large)


@pytest.mark.parametrize(
    ("recorded", "notes"), [("forest-large", 1), ("forest-small", 0), (None, 0)]
)
def test_replay_notes_once_that_another_model_drove(recorded, notes):
    perception = Perception(Segmenter(SHIPPED_MODEL), upside_down=False, fixed_classes=False)
    settings = {"classes": [], "navigable": []} | ({"model": recorded} if recorded else {})
    announced = [(SETTINGS_TOPIC, SimpleNamespace(data=json.dumps(settings)))] * 2
    list(perception.see([Cue(0.0, lambda: np.zeros((48, 64, 3), np.uint8), announced)]))
    assert sum(note.startswith("Recorded with") for note in perception.notes) == notes
