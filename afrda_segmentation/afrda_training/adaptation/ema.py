"""A slowly following copy of the network, whose predictions are the pseudo-labels."""

import copy

import torch
from torch import Tensor

from afrda_training.networks.afrda import Afrda
from afrda_training.networks.layers import batch_norms
from afrda_training.recipe import SelfTraining


class EmaTeacher:
    def __init__(self, student: Afrda, settings: SelfTraining) -> None:
        self._student, self._momentum = student, settings.ema_momentum
        # Buffers and frozen weights are the student's own tensors, not copies.
        frozen = (parameter for parameter in student.parameters() if not parameter.requires_grad)
        shared = {id(part): part for part in (*frozen, *student.buffers(), student.cache)}
        self.network = copy.deepcopy(student, shared).eval()
        for norm, students in zip(batch_norms(self.network), batch_norms(student), strict=True):
            norm.train(settings.batch_statistics and students.training)
            norm.track_running_stats = False
        self.averages: dict[str, Tensor] = {
            name: parameter.detach()
            for name, parameter in self.network.named_parameters()
            if parameter.requires_grad
        }

    def update(self, steps_taken: int) -> None:
        """A plain mean at first, so that the first update copies the student."""
        momentum = min(1 - 1 / (steps_taken + 1), self._momentum)
        for name, average in self.averages.items():
            average.lerp_(self._student.get_parameter(name).detach(), 1 - momentum)

    def restore(self, averages: dict[str, Tensor]) -> None:
        for name, average in averages.items():
            self.averages[name].copy_(average)

    def logits(self, rgb: Tensor) -> Tensor:
        with torch.no_grad():
            return self.network.predict(rgb).float()
