"""What training pastes on frames, and the batches that it draws."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from afrda_segmentation import InputError
from afrda_training.datasets.compositing import paste
from afrda_training.datasets.conditions import blurred
from afrda_training.datasets.loader import LabelledViews, batches
from afrda_training.datasets.pasting import Paster
from afrda_training.datasets.sources import CheckedSource, open_source
from afrda_training.datasets.ycor import write_frame
from afrda_training.recipe import Pasting, Source, read_recipe
from afrda_training.taxonomy import FOREST, Taxonomy

GRASS, PERSON, PUDDLE, SKY = map(FOREST.names.index, ("grass", "person", "puddle", "sky"))
TAXONOMY = Taxonomy(FOREST)


@pytest.fixture(scope="module")
def paster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cutouts")
    figure = np.zeros((60, 30, 4), np.uint8)
    figure[5:55, 8:22] = 250, 20, 20, 255
    Image.fromarray(figure).save(folder / "person-upright_1.png")
    settings = Pasting(share=1, puddle_label="puddle", cutouts=[folder], textures=[folder])
    return Paster(settings, TAXONOMY)


def scene(height, width, skyline):
    rgb = np.random.default_rng(0).integers(90, 150, (height, width, 3), np.uint8)
    labels = np.full((height, width), GRASS, np.uint8)
    labels[:skyline] = SKY
    return rgb, labels


@given(st.integers(0, 2**32 - 1), st.integers(64, 160), st.integers(64, 160), st.integers(0, 63))
def test_things_are_labelled_where_they_are_drawn(paster, seed, height, width, skyline):
    rgb, labels = scene(height, width, skyline)
    pasted, relabelled, weights = paster.paste_on(rgb, labels, np.random.default_rng(seed))
    np.testing.assert_equal((rgb, labels), scene(height, width, skyline))
    things = (relabelled != labels) & (relabelled < len(FOREST.names))
    changed = ndimage.binary_dilation((pasted != rgb).any(axis=2))
    assert changed[things].all() and weights.min() >= 1
    assert not TAXONOMY.is_ground[relabelled[relabelled != labels]].any()
    assert not (relabelled[:skyline] == PUDDLE).any()


@given(st.integers(0, 2**32 - 1), st.integers(0, 100))
def test_litter_shows_but_is_labelled_as_the_ground_that_it_lies_on(seed, skyline):
    rgb, labels = scene(128, 192, skyline)
    paster = Paster(Pasting(share=1e-9, littered_share=1), TAXONOMY)
    strewn, relabelled, _ = paster.paste_on(rgb, labels, np.random.default_rng(seed))
    assert (relabelled == labels).all()
    assert 0 < (strewn != rgb).any(axis=2).mean() < 0.15


def test_cutouts_keep_the_class_in_their_name_and_some_lie_down(paster):
    shapes = []
    for seed in range(60):
        labels = paster.paste_on(*scene(128, 192, 40), np.random.default_rng(seed))[1]
        people = ndimage.find_objects(ndimage.label(labels == PERSON)[0])
        shapes += [labels[window].shape for window in people]
    assert any(rows > 2 * columns for rows, columns in shapes)
    assert any(columns > 2 * rows for rows, columns in shapes)


def test_nothing_is_pasted_where_there_is_no_ground(paster):
    rgb, labels = scene(64, 64, 64)
    assert paster.paste_on(rgb, labels, np.random.default_rng(0))[0] is rgb


def test_a_folder_without_cutouts_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no picture"):
        Paster(Pasting(cutouts=[tmp_path]), TAXONOMY)
    Image.new("RGB", (8, 8)).save(tmp_path / "photograph.jpg")
    with pytest.raises(InputError, match=r"photograph\.jpg is not a cut-out"):
        Paster(Pasting(cutouts=[tmp_path]), TAXONOMY)


@given(st.integers(-30, 50), st.integers(-30, 50))
def test_a_piece_stands_on_its_pixel_also_off_the_frames_edge(column, row):
    picture, covered = paste(np.zeros((20, 20, 3), np.uint8), np.full((6, 5, 4), 255), column, row)
    rows, columns = np.indices((20, 20))
    expected = (row - 6 < rows) & (rows <= row) & (abs(columns - column) <= 2)
    np.testing.assert_equal((covered, picture[..., 0] == 255), (expected, expected))


def test_blur_is_as_long_as_asked_on_a_frame_640_wide():
    rgb = np.zeros((9, 1280, 3), np.uint8)
    rgb[:, 600] = 255
    assert np.count_nonzero(blurred(rgb, 15)[4, :, 0]) == pytest.approx(30, abs=1)


def views(workspace, **changes):
    changes |= {"pasting": {}, "degraded_share": 0.5, "recoloured_share": 0.5}
    recipe = read_recipe(workspace / "toy.yaml", changes)
    source = CheckedSource.of(open_source(recipe.sources[0], workspace), 1)
    return LabelledViews([source], recipe, TAXONOMY, Paster(recipe.pasting, TAXONOMY))


def test_a_batch_is_the_same_whoever_loads_it_and_whenever(workspace):
    before = torch.get_rng_state()
    first, *rest = map(vars, batches(views(workspace), 4, range(3)))
    assert torch.equal(before, torch.get_rng_state())
    resumed = [*map(vars, batches(views(workspace), 4, range(1, 3), workers=2))]
    torch.testing.assert_close(resumed, rest, atol=0, rtol=0)
    assert not torch.equal(first["rgb"], rest[0]["rgb"])


def test_only_views_with_an_upright_are_toppled_and_then_all_is_unfamiliar(workspace, tmp_path):
    write_frame(tmp_path / "train/upright", *scene(64, 96, skyline=30))
    write_frame(tmp_path / "val/lawn", *scene(64, 96, skyline=0))
    recipe = read_recipe(workspace / "toy.yaml", {"toppled_share": 0.999, "augment": False})
    for split, expected in (("train", "unfamiliar"), ("val", "grass")):
        source = CheckedSource.of(open_source(Source(root=tmp_path, split=split)), 1)
        labels = LabelledViews([source], recipe, TAXONOMY, None)[0][1]
        assert (labels == FOREST.names.index(expected)).all()


def test_distinct_views_come_round_again(workspace):
    few = views(workspace, distinct_views=5)
    first, second = ({few[key][0].tobytes() for key in range(at, at + 5)} for at in (0, 5))
    assert first == second and len(first) == 5
