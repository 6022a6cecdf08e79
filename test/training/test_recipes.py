from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afrda_segmentation import InputError
from afrda_training.recipe import SHIPPED_RECIPES, Recipe, read_recipe
from support.toy import RECIPE


@pytest.mark.parametrize(
    "path", sorted(SHIPPED_RECIPES.rglob("*.yaml")), ids=lambda path: path.stem
)
def test_every_shipped_recipe_is_valid_and_survives_being_stored(path, tmp_path):
    recipe = read_recipe(Path(path.stem), {"sources": [{"root": "a"}]})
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


def test_the_shipped_recipe_is_the_one_that_the_shipped_model_records(segmenter):
    recipe, provenance = read_recipe(Path("forest-small-logs")), segmenter.manifest.provenance
    paths = {
        key: getattr(recipe, key) for key in ("sources", "target", "start_from", "teacher_run")
    }
    assert Recipe.model_validate(provenance["recipe"]).model_copy(update=paths) == recipe
    assert provenance["steps"] == recipe.steps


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
