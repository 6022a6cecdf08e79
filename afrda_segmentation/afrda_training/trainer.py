"""Supervised training from a recipe."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import nn

from afrda_segmentation import InputError
from afrda_training.checkpoint import Checkpoint
from afrda_training.datasets import ycor
from afrda_training.datasets.batches import BatchSampler
from afrda_training.losses import supervised_loss
from afrda_training.networks.afrda import Afrda
from afrda_training.networks.crops import DetailCrops
from afrda_training.recipe import Recipe

NAVIGABLE_IDS = [ycor.CLASS_IDS[name] for name in ycor.NAVIGABLE]
MAX_GRADIENT_NORM = 5.0


def build_network(recipe: Recipe, checkpoint: Checkpoint | None = None) -> Afrda:
    settings = recipe.network
    pretrained = settings.pretrained and checkpoint is None
    network = Afrda(settings.encoder, len(ycor.CLASSES), settings.head_width, pretrained)
    if checkpoint:
        network.load_state_dict(checkpoint.network)
    return network


def _build_optimiser(network: Afrda, recipe: Recipe) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        factor = 1.0 if name.startswith("encoder.") else recipe.head_lr_factor
        decay = recipe.weight_decay if parameter.ndim > 1 else 0.0
        groups.setdefault((recipe.lr * factor, decay), []).append(parameter)
    return torch.optim.AdamW(
        {"params": parameters, "peak_lr": peak, "weight_decay": decay}
        for (peak, decay), parameters in groups.items()
    )


class Trainer:
    """Each step's randomness comes from the seed and the step number, so resuming is exact."""

    def __init__(self, recipe: Recipe, run: Path, data_root: Path, resume: bool = False) -> None:
        checkpoint = Checkpoint.load(run) if resume else None
        if checkpoint and checkpoint.recipe != recipe:
            raise InputError(f"{run} was started with another recipe: see its recipe.yaml")
        if not resume and run.exists() and any(run.iterdir()):
            raise InputError(f"{run} is not empty. Add --resume, or choose another --out.")
        self.recipe, self.run = recipe, run
        self.step = checkpoint.step if checkpoint else 0
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._batches = BatchSampler(recipe, data_root)
        torch.manual_seed(recipe.seed)
        self.network = build_network(recipe, checkpoint).to(self.device)
        self.network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._optimiser = _build_optimiser(self.network, recipe)
        if checkpoint:
            self._optimiser.load_state_dict(checkpoint.optimiser)
        else:
            run.mkdir(parents=True, exist_ok=True)
            self._save()
            (run / "recipe.yaml").write_text(recipe.to_yaml(), encoding="utf-8")

    def steps(self) -> Iterator[float]:
        """Train to the end of the recipe, yielding each step's loss."""
        while self.step < self.recipe.steps:
            loss = self._train_step()
            self.step += 1
            if self.step % self.recipe.checkpoint_every == 0 or self.step == self.recipe.steps:
                self._save()
            yield loss

    def _train_step(self) -> float:
        recipe = self.recipe
        rng = np.random.default_rng([recipe.seed, self.step])
        rgb, labels = (tensor.to(self.device) for tensor in self._batches.draw(rng))
        # The last steps see what the robot will: whole frames and fixed batch statistics.
        whole_frames = self.step >= recipe.steps * (1 - recipe.whole_frame_share)
        self.network.train(not whole_frames)
        count, height, width = labels.shape
        crops = None if whole_frames else DetailCrops.random(count, height, width, rng)

        loss = supervised_loss(self.network(rgb, crops), labels, crops, NAVIGABLE_IDS)
        if not loss.isfinite():
            raise InputError(f"the loss is {loss.item()} at step {self.step}: lower lr")
        warm_up = min(1.0, (self.step + 1) / (recipe.warmup_steps + 1))
        for group in self._optimiser.param_groups:
            group["lr"] = group["peak_lr"] * warm_up * (1 - self.step / recipe.steps)
        self._optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM)
        self._optimiser.step()
        return loss.item()

    def _save(self) -> None:
        states = self.network.state_dict(), self._optimiser.state_dict()
        Checkpoint(self.recipe, self.step, *states).save(self.run)
