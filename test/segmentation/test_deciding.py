"""From probabilities to a result, on the CPU and in the GPU's graph, and the manifest's part."""

import numpy as np
import onnxruntime
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from afrda_segmentation import InputError, model_folder
from afrda_segmentation.backends import gpu_graphs
from afrda_segmentation.migration import migrated
from afrda_segmentation.model_folder import Manifest, read_manifest
from afrda_segmentation.segmentation import interpret

NAMES = TRAIL, GRASS, MUD, TREE, PERSON = ["rough_trail", "grass", "mud", "tree", "person"]
STORED = {
    "input_width": 384,
    "input_height": 256,
    "classes": [{"name": name, "colour": [index, 0, 0]} for index, name in enumerate(NAMES)],
    "navigable": [MUD, TRAIL, GRASS],
    "threshold": 0.5,
}
MANIFEST = Manifest(**STORED, costs={TRAIL: 0, MUD: 200}, people=[PERSON])


def in_a_graph(probabilities, manifest, size):
    graph = gpu_graphs.decision_graph((1, *probabilities.shape), size, manifest)
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    inputs = {"raw": probabilities[None], **gpu_graphs.choices(manifest)}
    return gpu_graphs.decided(session.run(None, inputs)[0][0])


either_way = pytest.mark.parametrize("decide", [interpret, in_a_graph])


def everywhere(shape=(4, 4), **shares):
    return np.float32([np.full(shape, shares.get(name, 0)) for name in NAMES])


@either_way
def test_a_thin_stake_that_the_network_is_fairly_sure_of_blocks(decide):
    probabilities = everywhere((240, 320), grass=1)
    probabilities[:, 120:220, 150:157] = everywhere((100, 7), tree=0.94, grass=0.06)
    blocked = decide(probabilities, MANIFEST, (640, 480)).navigability == 0
    assert blocked[241:439, 300:314].all()
    assert blocked.sum() <= 14 * 200


@either_way
@pytest.mark.parametrize(
    ("shares", "threshold", "cost", "people"),
    [
        ({TRAIL: 0.6, GRASS: 0.4}, 0.5, 0, 0),
        ({TRAIL: 0.4, GRASS: 0.6}, 0.5, 128, 0),
        ({MUD: 0.35, GRASS: 0.25, TREE: 0.4}, 0.5, 200, 0),
        ({TRAIL: 0.4, TREE: 0.6}, 0.5, 255, 0),
        ({TRAIL: 0.4, PERSON: 0.6}, 0.2, 255, 255),
    ],
)
def test_cost_and_people_follow_the_classes(decide, shares, threshold, cost, people):
    manifest = MANIFEST.model_copy(update={"threshold": threshold})
    result = decide(everywhere(**shares), manifest, (8, 8))
    assert (result.cost == cost).all() and (result.people == people).all()
    assert result.cost.dtype == result.people.dtype == np.uint8


@given(st.integers(0, 999), st.floats(0.1, 0.9), st.sampled_from([[], [PERSON], [PERSON, TREE]]))
def test_the_graph_and_the_cpu_agree_and_no_person_is_navigable(seed, threshold, people):
    manifest = MANIFEST.model_copy(update={"threshold": threshold, "people": people})
    cells = np.random.default_rng(seed).dirichlet([0.3] * len(NAMES), (12, 16))
    probabilities = np.ascontiguousarray(cells.transpose(2, 0, 1), np.float32)
    cpu, gpu = (decide(probabilities, manifest, (64, 48)) for decide in (interpret, in_a_graph))
    for name in ("navigability", "classes", "cost", "people"):
        assert (getattr(cpu, name) == getattr(gpu, name)).mean() > 0.999
    assert cpu.people.any() == bool(people)
    assert not (cpu.people & cpu.navigability).any()
    assert np.array_equal(cpu.cost == 255, cpu.navigability == 0)


@either_way
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("name", [GRASS, TREE])
def test_one_value_that_is_not_finite_puts_the_frame_in_doubt(decide, value, name):
    probabilities = everywhere(grass=1)
    assert not decide(probabilities, MANIFEST, (8, 8)).doubt
    probabilities[NAMES.index(name), 3, 3] = value
    result = decide(probabilities, MANIFEST, (8, 8))
    assert "NaN" in result.doubt
    assert not result.navigability.any() and (result.cost == 255).all()


def stored_folder(folder, **values):
    for name in (model_folder.GRAPH_FILE, model_folder.SAMPLE_FILE, model_folder.EXPECTED_FILE):
        (folder / name).touch()
    (folder / model_folder.MANIFEST_FILE).write_text(yaml.safe_dump(STORED | values))
    return folder


@pytest.mark.parametrize(("speck_threshold", "lines"), [(0.05, 1), (None, 0)])
def test_a_version_1_folder_opens_unchanged(tmp_path, caplog, speck_threshold, lines):
    path = stored_folder(tmp_path, format_version=1, speck_threshold=speck_threshold) / "model.yaml"
    before = path.read_bytes()
    assert read_manifest(tmp_path) == Manifest(**STORED, costs={TRAIL: 0}, people=[PERSON])
    assert ["speck_threshold" in line for line in caplog.messages] == [True] * lines
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"costs": {GRASS: 255}}, "costs.grass"),
        ({"costs": {"lava": 3}}, "costs names"),
        ({"people": ["walker"]}, "people names"),
        ({"people": [GRASS]}, "never navigable"),
        ({"speck_threshold": 0.05}, "unknown key"),
        ({"format_version": 3}, "format_version"),
    ],
)
def test_a_wrong_manifest_is_refused(tmp_path, values, complaint):
    with pytest.raises(InputError, match=complaint):
        read_manifest(stored_folder(tmp_path, **{"format_version": 2, **values}))


def test_migration_drops_nested_keys_from_a_copy(caplog):
    values = {"a": {"b": 1, "c": 0, "d": 2}, "e": None}
    result = migrated(values, ["a.b", "a.c", "e.f", "g.h"], 2, "recipe.yaml")
    assert result == {"a": {"d": 2}, "e": None, "format_version": 2}
    assert values == {"a": {"b": 1, "c": 0, "d": 2}, "e": None}
    (line,) = caplog.messages
    assert line.startswith("recipe.yaml") and line.endswith(": a.b")
