import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afrda_segmentation import InputError
from afrda_segmentation.model_folder import SHIPPED_MODEL
from afrda_segmentation.settings import read_yaml
from afrda_training.recipe import SHIPPED_RECIPES, Recipe, read_recipe
from afrda_training.run_folder import FREE_TO_CHANGE
from support.toy import RECIPE


@pytest.mark.parametrize(
    "path", sorted(SHIPPED_RECIPES.rglob("*.yaml")), ids=lambda path: path.stem
)
def test_every_shipped_recipe_is_valid_and_survives_being_stored(path, tmp_path):
    recipe = read_recipe(Path(path.stem), {"sources": [{"root": "a", "taught": True}]})
    if recipe.teacher:
        recipe = read_recipe(Path(path.stem), {"sources": [{"root": "a"}], "target.path": "b"})
    for stage in (recipe, recipe.of_teacher()) if recipe.teacher else (recipe,):
        (tmp_path / "kept.yaml").write_text(stage.to_yaml())
        assert read_recipe(tmp_path / "kept.yaml") == stage


def test_overrides_reach_into_lists_and_sections(workspace):
    recipe = read_recipe(workspace / "toy.yaml", {"sources.0.split": "val", "network.afr": False})
    assert (str(recipe.sources[0].root), recipe.sources[0].split) == ("toy data", "val")
    assert (recipe.network.encoder, recipe.network.afr) == ("resnet10t", False)


def test_an_exponent_without_a_point_is_a_number(tmp_path):
    (tmp_path / "recipe.yaml").write_text(RECIPE.replace("1e-3", "6e-5"))
    assert read_recipe(tmp_path / "recipe.yaml").lr == 0.00006


@pytest.mark.parametrize(
    ("model", "name"),
    [("forest-large", "forest-large"), ("forest-small", "forest-small-settled")],
)
def test_a_shipped_model_records_its_shipped_recipe(model, name):
    recipe = read_recipe(Path(name))
    provenance = read_yaml(SHIPPED_MODEL.with_name(model) / "model.yaml")["provenance"]
    expected = re.sub(r'"[^"]*/', '"', recipe.model_dump_json(exclude=FREE_TO_CHANGE))  # no folders
    recorded = Recipe.model_validate(provenance["recipe"]).model_dump_json(exclude=FREE_TO_CHANGE)
    assert json.loads(recorded) == json.loads(expected) and provenance["steps"] == recipe.steps


OLDER = """\
consensus: {}
speck_threshold: 0.05
logs: {label: low_vegetation, share: 0.4}
teacher: {augment: false, strays: {label: obstacle}, logs: null}
"""


@pytest.mark.parametrize("version", ["", "format_version: 1\n"])
def test_a_recipe_of_format_1_opens_and_says_what_it_dropped(tmp_path, caplog, version):
    (tmp_path / "older.yaml").write_text(version + RECIPE + OLDER)
    recipe = read_recipe(tmp_path / "older.yaml")
    assert (recipe.pasting.label, recipe.pasting.share) == ("low_vegetation", 0.4)
    assert recipe.teacher.pasting.label == "obstacle" and recipe.teacher.distinct_views
    (said,) = caplog.messages
    assert "older.yaml" in said and "speck_threshold, consensus" in said
    (tmp_path / "newer.yaml").write_text("format_version: 2\n" + RECIPE + OLDER)
    with pytest.raises(InputError, match="consensus: unknown key"):
        read_recipe(tmp_path / "newer.yaml")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("stpes: 5", "stpes: unknown key"),
        ("teacher: {self_training: {clas_mix: no}}", "teacher.self_training.clas_mix: unknown"),
        ("target: {path: drive}", "a target needs teacher"),
        ("target: {topic: /rgb}", "no --target"),
        ("steps: 5", "'steps' is given twice"),
        ("seed: -1", "seed"),
        ("threshold: 0,5", "threshold"),
        ("format_version: 3", "format_version"),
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


def test_a_recipe_extends_another_but_not_itself(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: gta-hrda\nnetwork: {encoder: mit-b2}")
    (tmp_path / "short.yaml").write_text("extends: mine.yaml\nsteps: 10")
    recipe = read_recipe(tmp_path / "short.yaml")
    assert (recipe.steps, recipe.network.encoder, recipe.network.head) == (10, "mit-b2", "daformer")
    assert not recipe.network.afr and recipe.self_training.masked_share == 0
    (tmp_path / "mine.yaml").write_text("extends: short.yaml")
    with pytest.raises(InputError, match="extends itself"):
        read_recipe(tmp_path / "short.yaml")
