"""Training one network, with checkpoints from which it resumes exactly."""

import math
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from torch import nn

from afrda_segmentation import InputError
from afrda_training.adaptation.ground_bank import fill_bank, fit_new_ground
from afrda_training.checkpoint import CHECKPOINT_FILE, UNADAPTED_FILE, Checkpoint
from afrda_training.curve_log import CurveLog
from afrda_training.networks.afrda import Afrda
from afrda_training.objective import Objective
from afrda_training.recipe import Recipe
from afrda_training.training_data import TrainingData

MAX_GRADIENT_NORM = 5.0
SGD_MOMENTUM = 0.9


def _build_optimiser(network: Afrda, recipe: Recipe) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        factor = 1.0 if name.startswith("encoder.") else recipe.head_lr_factor
        decay = recipe.weight_decay if parameter.ndim > 1 else 0.0
        if parameter.requires_grad:
            groups.setdefault((recipe.lr * factor, decay), []).append(parameter)
    settings = [
        {"params": parameters, "peak_lr": peak, "weight_decay": decay}
        for (peak, decay), parameters in groups.items()
    ]
    if recipe.optimiser == "sgd":
        return torch.optim.SGD(settings, momentum=SGD_MOMENTUM)
    return torch.optim.AdamW(settings)


def lr_factor(step: int, recipe: Recipe) -> float:
    warm_up = min(1.0, (step + 1) / (recipe.warmup_steps + 1))
    return warm_up * (1 - step / recipe.steps) ** recipe.lr_power if recipe.lr_decay else warm_up


class Trainer:
    """Each step's randomness comes from the seed, the step and the process, and nothing else."""

    def __init__(
        self,
        recipe: Recipe,
        data: TrainingData,
        folder: Path,
        accelerator: Accelerator,
        earlier: Afrda | None = None,
    ) -> None:
        """A new run starts from the `earlier` network, if there is one."""
        self.recipe, self._folder, self._accelerator = recipe, folder, accelerator
        self._data, self._classes = data, data.taxonomy.classes
        saved = Checkpoint.load(folder) if (folder / CHECKPOINT_FILE).exists() else None
        if saved and saved.classes != self._classes:
            raise InputError(f"the source's classes have changed since {folder} was started")
        self.step = saved.step if saved else 0
        torch.manual_seed(recipe.seed)
        self._network = (
            saved.build_network()
            if saved
            else earlier
            or Afrda(recipe.network, len(self._classes.classes), recipe.encoder_weights)
        )
        self._network.to(accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._objective = Objective(recipe, data, self._network, accelerator, self.step)
        self._optimiser = accelerator.prepare(_build_optimiser(self._network, recipe))
        if saved:
            self._optimiser.load_state_dict(saved.optimiser)
            if self._objective.ema:
                self._objective.ema.restore(saved.ema)
            if accelerator.scaler and saved.scaler:
                accelerator.scaler.load_state_dict(saved.scaler)

    def steps(self) -> Iterator[float]:
        """Train to the end of the recipe, yielding each step's loss."""
        recipe, leads = self.recipe, self._accelerator.is_main_process
        with closing(CurveLog(self._folder, self.step)) if leads else nullcontext() as log:
            while self.step < recipe.steps:
                logged = self._train_step()
                self.step += 1
                if log:
                    log.add(self.step - 1, logged)
                    self._after_step()
                yield sum(value for name, value in logged.items() if name.startswith("loss/"))
        self._accelerator.wait_for_everyone()
        self._accelerator.free_memory()

    def _train_step(self) -> dict[str, float]:
        seed = [self.recipe.seed, self.step, self._accelerator.process_index]
        torch.manual_seed(int(np.random.SeedSequence(seed).generate_state(1)[0]))  # for dropout
        self._optimiser.zero_grad()
        logged = self._objective.backward(self.step, np.random.default_rng(seed))
        for name, value in logged.items():
            if not math.isfinite(value):
                raise InputError(f"{name} is {value} at step {self.step}: lower lr")
        for group in self._optimiser.param_groups:
            group["lr"] = group["peak_lr"] * lr_factor(self.step, self.recipe)
        self._accelerator.clip_grad_norm_(self._network.parameters(), MAX_GRADIENT_NORM)
        self._optimiser.step()
        return logged

    def _after_step(self) -> None:
        is_judged = self.step in (self._objective.adapts_from, self.recipe.steps)
        network = self._network
        for part, show in ((network.familiarity, fill_bank), (network.adapter, fit_new_ground)):
            if is_judged and part:
                batches = self._data.labelled(self.recipe, 0, self._accelerator)
                show(network, batches, self._data.taxonomy)
        if self.step == self._objective.adapts_from:
            self._save(UNADAPTED_FILE)
        if self.step % self.recipe.checkpoint_every == 0 or self.step == self.recipe.steps:
            self._save(CHECKPOINT_FILE)

    def _save(self, name: str) -> None:
        ema, scaler = self._objective.ema, self._accelerator.scaler
        Checkpoint(
            self.recipe,
            self._classes,
            self.step,
            self._network.state_dict(),
            self._optimiser.state_dict(),
            ema.averages if ema else {},
            scaler.state_dict() if scaler else {},
        ).save(self._folder, name)
