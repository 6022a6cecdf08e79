"""A checkpoint's network, run in PyTorch as the robot would run its export."""

import copy
from typing import Self

import numpy as np
import torch
from torch import Tensor

from afrda_segmentation import Segmentation, Segmenter
from afrda_segmentation.images import resize_for_network
from afrda_segmentation.segmentation import interpret
from afrda_training.checkpoint import Checkpoint
from afrda_training.export import Deployed, manifest_of
from afrda_training.hardware import has_bf16
from afrda_training.networks.afrda import Logits
from afrda_training.networks.encoders import Dinov2Tokens
from afrda_training.networks.frozen import FeatureCache


class Predictor:
    def __init__(
        self, checkpoint: Checkpoint, device: torch.device, teaching: FeatureCache | None = None
    ) -> None:
        """To teach, it runs as it was trained, which is faster.

        On a CPU, a frozen encoder then sees no frame that is already in that cache.
        """
        self.manifest, self._device = manifest_of(checkpoint), device
        self._teaching = teaching is not None
        self._bf16 = self._teaching and checkpoint.recipe.precision == "bf16" and has_bf16(device)
        self.recipe = checkpoint.recipe
        self._window = checkpoint.recipe.network.input_size
        self._deployed = Deployed(checkpoint).to(device).eval()
        network = self._deployed.network
        if device.type == "cpu" and self.recipe.network.frozen:
            network.cache = teaching
        if device.type == "cpu" and self._bf16 and isinstance(network.encoder, Dinov2Tokens):
            network.encoder.vit.set_attn_implementation("eager")  # the fused kernel takes double

    @torch.no_grad()
    def probabilities(self, rgb: np.ndarray) -> np.ndarray:
        size = self.manifest.input_width, self.manifest.input_height
        if self._teaching and (view := self.recipe.view_size) and rgb.shape[1] <= view[0]:
            size = view  # enlarging it further would cost time and show nothing more
        with torch.autocast(self._device.type, torch.bfloat16, self._bf16):
            return self._deployed(self._input(rgb, size))[0].float().cpu().numpy()

    def without_driven_ground(self) -> Self:
        """As it was before any drive. The two share their weights and what they remember."""
        network = self._deployed.network
        shared = (*network.parameters(), network.cache)
        earlier = copy.deepcopy(self, {id(part): part for part in shared})
        if familiarity := earlier._deployed.network.familiarity:
            familiarity.driven = None
        return earlier

    def probabilities_and_features(self, rgb: np.ndarray) -> tuple[np.ndarray, Tensor]:
        """With the features that familiarity is judged by, from the same pass."""
        passes: list[Logits] = []
        with self._deployed.network.register_forward_hook(lambda *call: passes.append(call[-1])):
            return self.probabilities(rgb), passes[0].deepest_detail.float().cpu()

    def segment(self, rgb: np.ndarray) -> Segmentation:
        return interpret(self.probabilities(rgb), self.manifest, (rgb.shape[1], rgb.shape[0]))

    @torch.no_grad()
    def attention(self, rgb: np.ndarray) -> dict[str, np.ndarray]:
        """AFR's two maps, from 0 to 1. Empty for a network without AFR."""
        refinement = self._logits(rgb, self._window).refinement
        maps = {"CALA": refinement.cala, "UHFA": refinement.uhfa} if refinement else {}
        return {
            name: values[0, 0].cpu().numpy() for name, values in maps.items() if values is not None
        }

    def _logits(self, rgb: np.ndarray, size: tuple[int, int]) -> Logits:
        return self._deployed.network(self._input(rgb, size).movedim(3, 1).float())

    def _input(self, rgb: np.ndarray, size: tuple[int, int]) -> Tensor:
        return torch.from_numpy(resize_for_network(rgb, *size))[None].to(self._device)


class ExportedPredictor(Segmenter):
    """A model folder as a teacher."""

    def probabilities(self, rgb: np.ndarray) -> np.ndarray:
        size = self.manifest.input_width, self.manifest.input_height
        return self.backend.probabilities(resize_for_network(rgb, *size))
