import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from afrda_segmentation import InputError, Segmentation
from afrda_training.adaptation.distillation import taught_labels
from afrda_training.adaptation.ema import EmaTeacher
from afrda_training.adaptation.feature_distance import anchored_ids, feature_distance
from afrda_training.adaptation.masking import masked
from afrda_training.adaptation.photometric import distorted
from afrda_training.adaptation.pseudo_labels import pseudo_labels
from afrda_training.adaptation.rare_classes import RareClasses
from afrda_training.adaptation.self_training import target_terms
from afrda_training.datasets import ycor
from afrda_training.datasets.labelled import IGNORED
from afrda_training.datasets.sources import CheckedSource
from afrda_training.losses import Batch, SegmentationLoss, label_weights
from afrda_training.networks import frozen
from afrda_training.networks.afrda import Afrda
from afrda_training.recipe import FeatureDistance, NetworkSettings, SelfTraining, Stage
from afrda_training.report.shift import Shift
from afrda_training.scoring.evaluation import Scores
from afrda_training.taxonomy import Taxonomy
from afrda_training.trainer import lr_factor

SEEDS = st.integers(0, 2**32 - 1)


@pytest.fixture
def network():
    torch.manual_seed(0)
    return Afrda(NetworkSettings(encoder="resnet10t", pretrained=False), 8)


def test_the_ema_teacher_is_a_mean_until_its_momentum_caps_it(network):
    ema, seen = EmaTeacher(network, SelfTraining(ema_momentum=0.75)), []
    for taken, value in enumerate([4.0, 8.0, 0.0, 8.0, 1.0]):
        network.refinement.balance.data.fill_(value)
        ema.update(taken)
        seen.append(ema.network.refinement.balance.item())
    assert seen == pytest.approx([4, 6, 4, 5, 4])
    assert not ema.logits(torch.zeros(2, 3, 64, 64)).requires_grad


@pytest.mark.parametrize("own", [True, False])
def test_the_ema_teacher_normalises_by_its_own_batch_and_leaves_no_statistics(network, own):
    ema = EmaTeacher(network, SelfTraining(batch_statistics=own))
    rgb, kept = 255 * torch.rand(3, 3, 64, 64), [one.clone() for one in network.buffers()]
    assert torch.equal(ema.logits(rgb[[0, 1]])[0], ema.logits(rgb[[0, 2]])[0]) != own
    torch.testing.assert_close([*network.buffers()], kept)


def test_quality_is_the_share_of_confident_pixels():
    logits = torch.zeros(2, 3, 2, 2)
    logits[0, 1], logits[1, 2, 0, 0], logits[1, 2, 1, 1] = 9, 9, 2
    labels, quality = pseudo_labels(logits, torch.Size((8, 8)), confident=0.968)
    assert quality == 5 / 8
    assert (labels[0] == 1).all() and labels[1, 0, 0] == 2


@given(SEEDS, st.integers(0, 7))
def test_class_mix_pastes_half_of_the_classes_whole_with_their_labels(seed, class_count):
    rng = np.random.default_rng(seed)
    labels = torch.tensor(rng.choice([*range(class_count), IGNORED], (2, 32, 32)))
    source = Batch.weighing(1.0, torch.full((2, 3, 32, 32), 200.0), labels)
    target = Batch.weighing(0.25, torch.zeros(2, 3, 32, 32), torch.full((2, 32, 32), 7))
    settings = SelfTraining(jitter=False, blur=False, masked_share=0)
    (mixed,) = target_terms(source, target, settings, rng).values()
    pasted = mixed.rgb[:, 0] > 0
    assert torch.equal(mixed.labels, torch.where(pasted, labels, 7))
    assert torch.equal(mixed.weights, torch.where(pasted, 1.0, 0.25))
    for one, mask in zip(labels, pasted, strict=True):
        assert len(one[mask].unique()) == (class_count + 1) // 2
        assert not torch.isin(one[~mask], one[mask]).any()


def test_with_every_part_off_the_target_is_seen_as_it_is():
    source, target = (
        Batch.weighing(1, 255 * torch.rand(2, 3, 8, 8), torch.full((2, 8, 8), k)) for k in (0, 1)
    )
    off = SelfTraining(class_mix=False, jitter=False, blur=False, masked_share=0)
    (term,) = target_terms(source, target, off, np.random.default_rng(0)).values()
    torch.testing.assert_close((term.rgb, term.labels), (target.rgb, target.labels))


@pytest.mark.parametrize(("jitter", "chance"), [(True, 0.8), (False, 0.5)])
def test_jitter_and_blur_happen_as_often_as_in_the_paper(jitter, chance):
    rgb = 255 * torch.rand(200, 3, 12, 12)
    changed = distorted(rgb, jitter, not jitter, np.random.default_rng(0))
    assert changed.min() >= 0 and changed.max() <= 255.001
    share = ((changed - rgb).abs().amax(dim=(1, 2, 3)) > 1e-3).float().mean()
    assert share == pytest.approx(chance, abs=0.1)


def test_masking_hides_whole_patches_as_the_networks_zero(network):
    hidden = masked(torch.full((20, 3, 64, 128), 255.0), 0.7, 16, np.random.default_rng(0))
    patches = ((hidden - network.mean) == 0).all(dim=1).view(20, 4, 16, 8, 16).float().mean((2, 4))
    assert set(patches.unique().tolist()) == {0, 1}
    assert patches.mean() == pytest.approx(0.7, abs=0.05)


def test_rare_classes_are_drawn_more_often_and_absent_ones_never():
    shares = np.array([[0.9, 0.1, 0, 0], [0.98, 0, 0.02, 0]])
    chances = RareClasses(shares, temperature=0.1).chances
    assert chances[3] == 0 and chances[0] < 0.001
    assert chances[2] / chances[1] == pytest.approx(np.exp(0.04 / 0.1))


def test_feature_distance_counts_filled_cells_and_is_finite_without_any(network):
    rgb, labels = 255 * torch.rand(1, 3, 64, 128), torch.zeros(1, 64, 128, dtype=torch.long)
    same = network.eval().deepest_features(rgb).detach()
    features = (same + torch.tensor([0.0, 1.0])).requires_grad_()
    nothing = feature_distance(features, network, rgb, labels, [4])
    nothing.backward()
    assert nothing == 0 and features.grad.isfinite().all()
    labels[..., 64:] = 4
    assert feature_distance(features, network, rgb, labels, [4]).item() == pytest.approx(512**0.5)
    with pytest.raises(InputError, match="'log'"):
        anchored_ids(FeatureDistance(classes=["log"]), ycor.CLASSES)


def test_pixel_weights_scale_the_loss(network):
    rgb, labels = 255 * torch.rand(2, 3, 64, 64), torch.randint(0, 8, (2, 64, 64))
    loss = SegmentationLoss(Stage(), Taxonomy(ycor.CLASSES))
    full, half = (loss(network(rgb), Batch.weighing(w, rgb, labels), None).item() for w in (1, 0.5))
    assert half == pytest.approx(full / 2)


def test_class_balance_favours_rare_classes_and_keeps_the_loss_in_scale():
    taxonomy, shares = Taxonomy(ycor.CLASSES), np.zeros((1, IGNORED))
    shares[0, :2] = 0.8, 0.2
    source, either = CheckedSource(None, 1.0, shares), taxonomy.label(["smooth_trail", "grass"])
    common, rare, absent, both = label_weights([source], taxonomy, 0.5)[[0, 1, 2, either]].tolist()
    assert rare == pytest.approx(2 * common) and np.isfinite(absent) and both < common
    assert 0.8 * common + 0.2 * rare == pytest.approx(1)
    assert label_weights([source], taxonomy, 0).tolist() == pytest.approx([1] * (IGNORED + 1))


def test_a_frozen_encoder_sees_each_frame_once_while_it_fits_in_the_cache(network, monkeypatch):
    rgb, calls = 255 * torch.rand(3, 3, 64, 64), []
    expected = network.eval().requires_grad_(False)(rgb).fused
    network.cache = frozen.FeatureCache()
    network.encoder.register_forward_hook(lambda *_: calls.append(1))
    first = network(rgb).fused
    torch.testing.assert_close(first, expected, atol=1e-3, rtol=1e-3)  # it keeps float16
    torch.testing.assert_close(network(rgb.flip(0)).fused, first.flip(0))
    assert len(calls) == 6
    monkeypatch.setattr(frozen, "CAPACITY_BYTES", 0)
    network(rgb)
    assert len(calls) == 11


def test_the_learning_rate_warms_up_and_decays():
    stage = Stage(steps=100, warmup_steps=9)
    assert [lr_factor(step, stage) for step in (0, 9, 50)] == pytest.approx([0.1, 0.91, 0.5])
    assert lr_factor(50, Stage(steps=100, warmup_steps=0, lr_decay=False)) == 1


def test_a_taught_label_agrees_with_the_navigability_decision():
    probabilities = np.array([[[0.31, 0.45]], [[0.29, 0.0]], [[0.4, 0.3]], [[0.0, 0.25]]])
    assert taught_labels(probabilities, [0, 1], threshold=0.5).tolist() == [[0, 2]]


def segmentation(*classes):
    classes = np.array([classes], np.uint8)
    return Segmentation(255 * (classes < 3), classes, np.ones(classes.shape), classes, 0 * classes)


@pytest.mark.parametrize(
    ("after", "collapsed"), [((1, 1, 1, 5), [5]), ((1, 1, 5, 5), []), ((6, 6, 6, 6), [])]
)
def test_only_a_class_that_became_navigable_has_collapsed(segmenter, after, collapsed):
    shift = Shift(segmenter.manifest)
    shift.add(segmentation(1, 5, 5, 5), segmentation(*after))
    assert [index for index, one in enumerate(shift.by_class()) if one.collapsed] == collapsed


def test_scores_match_a_count_by_hand(segmenter):
    scores = Scores(ycor.CLASSES, segmenter.manifest)
    scores.add(segmentation(1, 1, 6, 1, 6, 6, 6, 1), np.array([[0, 1, 1, 6, 6, 6, 6, IGNORED]]))
    assert scores.class_iou()["grass"] == 25
    assert scores.false_navigable_by_class()["high_vegetation"] == 25
    expected = {"miou": (0 + 25 + 60) / 3, "navigable_iou": 50, "false_navigable": 25}
    assert scores.summary() == pytest.approx(expected)
