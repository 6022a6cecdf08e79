"""Sources with different classes, partial labels, and the loss over sets of classes."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from afrda_segmentation import InputError
from afrda_training.adaptation.distillation import PupilFrame, completed
from afrda_training.datasets import cityscapes, coco, rellis, rugd, ycor
from afrda_training.datasets.labelled import IGNORED, ClassSet
from afrda_training.losses import Batch, SegmentationLoss
from afrda_training.networks.afrda import Logits
from afrda_training.recipe import Recipe, Source, Stage
from afrda_training.taxonomy import FOREST, Taxonomy

BLOCKING = set(FOREST.names) - set(FOREST.navigable)


def meanings(own, **source):
    taxonomy = Taxonomy(FOREST)
    table = taxonomy.translation(own, Source(root="data", **source))
    allowed = [set(np.compress(row, FOREST.names)) for row in taxonomy.members[table]]
    return dict(zip(own.names, allowed, strict=False)) | {"unlabelled": allowed[IGNORED]}


@pytest.mark.parametrize("reader", [ycor, rugd, rellis, cityscapes, coco])
def test_every_dataset_maps_onto_the_forest_and_keeps_its_sides(reader):
    found = meanings(reader.CLASSES)
    assert found.pop("unlabelled") == set(FOREST.names)
    for name, allowed in found.items():
        assert allowed and allowed <= (
            set(FOREST.navigable) if name in reader.CLASSES.navigable else BLOCKING
        )
    assert found.get("person", {"person"}) == {"person"}


def test_a_source_says_what_its_classes_and_its_unlabelled_pixels_may_be():
    own = ClassSet.named(["puddle", "hiker", "thing"], ["puddle"])
    found = meanings(own, classes={"hiker": ["person"]}, unlabelled=["not_person"])
    assert found == {
        "puddle": set(FOREST.navigable),
        "hiker": {"person"},
        "thing": BLOCKING,
        "unlabelled": set(FOREST.names) - {"person"},
    }
    with pytest.raises(InputError, match="'persn' is neither"):
        meanings(own, unlabelled=["not_persn"])
    with pytest.raises(InputError, match="'hikr'"):
        meanings(own, classes={"hikr": ["person"]})


def loss_of(taxonomy, logits, label):
    stage = Stage(detail_weight=0, navigability_weight=0)
    batch = Batch.weighing(1, torch.zeros(1, 3, 8, 8), torch.full((1, 8, 8), label))
    return SegmentationLoss(stage, taxonomy)(Logits(*[logits] * 5, None), batch, None).item()


@given(st.integers(0, 2**32 - 1), st.sets(st.sampled_from(FOREST.names), min_size=1))
def test_the_loss_is_that_of_the_sets_summed_probability(seed, names):
    logits = 5 * torch.randn(1, 11, 4, 4, generator=torch.Generator().manual_seed(seed))
    taxonomy, ids = Taxonomy(FOREST), [FOREST.names.index(name) for name in names]
    expected = -logits.log_softmax(dim=1)[:, ids].logsumexp(dim=1).mean().item()
    assert loss_of(taxonomy, logits, taxonomy.label(names)) == pytest.approx(expected, abs=1e-4)
    entropy = functional.cross_entropy(logits, torch.full((1, 4, 4), ids[0])).item()
    assert loss_of(taxonomy, logits, ids[0]) == pytest.approx(entropy, abs=1e-4)
    assert loss_of(taxonomy, logits, IGNORED) == pytest.approx(0, abs=1e-6)


def test_a_teacher_completes_labels_and_never_overrules_them():
    class SeesGrass:
        manifest = FOREST

        def probabilities(self, rgb):
            planes = np.zeros((11, 8, 8), np.float32)
            planes[FOREST.names.index("grass")], planes[FOREST.names.index("water")] = 0.9, 0.1
            return planes

    taxonomy = Taxonomy(FOREST)
    known = np.uint8([[IGNORED, taxonomy.label(["not_ground"]), taxonomy.label(["person"])]])
    frame, recipe = (
        PupilFrame(np.zeros((1, 3, 3), np.uint8), known),
        Recipe(sources=[{"root": "a"}]),
    )
    labels = completed(SeesGrass(), frame, taxonomy, recipe)
    assert [FOREST.names[one] for one in labels[0]] == ["grass", "water", "person"]


@pytest.mark.parametrize("is_driven", [True, False])
def test_a_drives_near_specks_are_unlabelled_even_where_its_track_is_out_of_view(is_driven):
    class SeesALeaf:
        manifest = FOREST

        def probabilities(self, rgb):
            classes = np.full((100, 100), FOREST.names.index("grass"))
            classes[80:85, 50:55] = FOREST.names.index("obstacle")
            return np.eye(11, dtype=np.float32)[classes].transpose(2, 0, 1)

    frame = PupilFrame(np.zeros((100, 100, 3), np.uint8), is_driven=is_driven)
    recipe = Recipe(sources=[{"root": "a"}], teacher_mirrors=False)
    assert (completed(SeesALeaf(), frame, Taxonomy(FOREST), recipe)[82, 52] == IGNORED) == is_driven
