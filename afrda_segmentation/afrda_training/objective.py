"""Equation 7, one term at a time, so that only one batch's activations are held."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
from accelerate import Accelerator
from torch import Tensor, nn

from afrda_training.adaptation.ema import EmaTeacher
from afrda_training.adaptation.feature_distance import anchored_ids, feature_distance
from afrda_training.adaptation.pseudo_labels import pseudo_labels
from afrda_training.adaptation.self_training import target_terms
from afrda_training.losses import Batch, SegmentationLoss, label_weights
from afrda_training.networks.afrda import Afrda, Logits
from afrda_training.networks.crops import DetailCrops
from afrda_training.networks.frozen import FeatureCache
from afrda_training.networks.layers import batch_norms, fix_statistics
from afrda_training.recipe import Recipe
from afrda_training.training_data import TrainingData


@contextmanager
def _statistics_kept(network: nn.Module) -> Iterator[None]:
    """Masked frames look like nothing that the robot sees, so they leave no running statistics."""
    norms = batch_norms(network)
    for norm in norms:
        norm.track_running_stats = False
    yield
    for norm in norms:
        norm.track_running_stats = True


class Objective:
    def __init__(
        self,
        recipe: Recipe,
        data: TrainingData,
        network: Afrda,
        accelerator: Accelerator,
        first_step: int,
    ) -> None:
        self._recipe, self._accelerator = recipe, accelerator
        self._labelled = data.labelled(recipe, first_step, accelerator)
        self._classes = classes = data.taxonomy.classes
        views_repeat = recipe.distinct_views or not (recipe.augment or recipe.pasting)
        if recipe.network.frozen and views_repeat and accelerator.device.type == "cpu":
            network.cache = FeatureCache()
        self.ema: EmaTeacher | None = None
        self.adapts_from: int | None = None
        if recipe.self_training and data.target:
            self.ema = EmaTeacher(network.train(), recipe.self_training)
            share = recipe.self_training.source_only_share
            self.adapts_from = max(int(recipe.steps * share), 1) if share else 0
            first_adapting = max(first_step, self.adapts_from)
            self._unlabelled = data.unlabelled(recipe, first_adapting, accelerator)
        if recipe.feature_distance:
            self._anchored = anchored_ids(recipe.feature_distance, classes)
            pretrained = Afrda(recipe.network, len(classes.classes), recipe.encoder_weights)
            self._pretrained = pretrained.to(accelerator.device).eval()
        weights = label_weights(data.sources, data.taxonomy, recipe.class_balance)
        self._segmentation_loss = SegmentationLoss(recipe, data.taxonomy, weights)
        self._segmentation_loss.to(accelerator.device)
        self._network = accelerator.prepare(network)

    def backward(self, step: int, rng: np.random.Generator) -> dict[str, float]:
        """Add this step's gradients to the network's, and return what there is to log.

        Steps come in order, from the first one.
        """
        recipe = self._recipe
        # The last steps see what the robot will: whole frames and fixed batch statistics.
        self._network.train(step < recipe.steps * (1 - recipe.whole_frame_share))
        adapted = -1 if self.adapts_from is None else step - self.adapts_from
        if adapted >= 0 and recipe.self_training and not recipe.self_training.batch_statistics:
            fix_statistics(self._network)
        source = next(self._labelled)
        logits, loss = self._loss(source, rng)
        logged = {"loss/source": loss.item()}
        if recipe.feature_distance:
            distance = recipe.feature_distance.weight * feature_distance(
                logits.deepest_features, self._pretrained, source.rgb, source.labels, self._anchored
            )
            logged["loss/feature_distance"], loss = distance.item(), loss + distance
        self._accelerator.backward(loss)
        if adapted >= 0:
            logged |= self._self_train(adapted, source, rng)
        return logged

    def _self_train(self, taken: int, source: Batch, rng: np.random.Generator) -> dict[str, float]:
        settings, accelerator = self._recipe.self_training, self._accelerator
        assert settings and self.ema
        self.ema.update(taken)
        drawn = next(self._unlabelled)
        rgb = drawn.rgb
        with accelerator.autocast():
            labels, quality = pseudo_labels(self.ema.logits(rgb), rgb.shape[2:], settings.confident)
        shares = labels.flatten().bincount(minlength=len(self._classes.classes)) / labels.numel()
        logged = {
            "pseudo_labels/confident": quality,
            "pseudo_labels/navigable": float(shares[self._classes.navigable_ids].sum()),
        }
        target = Batch(rgb, labels, quality * drawn.weights)
        for name, batch in target_terms(source, target, settings, rng).items():
            with _statistics_kept(self._network) if name == "masked" else nullcontext():
                _, loss = self._loss(batch, rng)
            accelerator.backward(loss)
            logged[f"loss/{name}"] = loss.item()
        return logged

    def _loss(self, batch: Batch, rng: np.random.Generator) -> tuple[Logits, Tensor]:
        count, height, width = batch.labels.shape
        recipe = self._recipe
        cropped = recipe.detail_crops and recipe.network.hrda and self._network.training
        crops = DetailCrops.random(count, height, width, rng) if cropped else None
        logits = self._network(batch.rgb, crops)
        return logits, self._segmentation_loss(logits, batch, crops)
