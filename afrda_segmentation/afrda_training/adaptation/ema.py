"""A slowly following copy of the network, whose predictions are the pseudo-labels."""

import copy

import torch
from torch import Tensor

from afrda_training.networks.afrda import Afrda


class EmaTeacher:
    def __init__(self, student: Afrda, momentum: float) -> None:
        self._student, self._momentum = student, momentum
        # Batch statistics and frozen weights are the student's own tensors, not copies.
        frozen = (parameter for parameter in student.parameters() if not parameter.requires_grad)
        shared = {id(part): part for part in (*frozen, *student.buffers(), student.cache)}
        self.network = copy.deepcopy(student, shared).eval()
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
