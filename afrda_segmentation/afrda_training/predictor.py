"""A checkpoint's network, run in PyTorch as the robot would run its export."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from afrda_segmentation import Segmentation
from afrda_segmentation.images import resize_for_network
from afrda_segmentation.segmentation import interpret
from afrda_training.checkpoint import Checkpoint
from afrda_training.export import Deployed, manifest_of


class Predictor:
    def __init__(self, checkpoint: Checkpoint, device: torch.device) -> None:
        self.manifest, self._device = manifest_of(checkpoint), device
        self._deployed = Deployed(checkpoint.build_network()).to(device).eval()

    @torch.no_grad()
    def probabilities(self, rgb: np.ndarray) -> np.ndarray:
        return self._deployed(self._input(rgb))[0].cpu().numpy()

    @torch.no_grad()
    def cells(self, rgb: np.ndarray, width: int, height: int) -> tuple[Tensor, Tensor]:
        """The encoder's deepest features at this input size, and each cell's probabilities."""
        resized = torch.from_numpy(resize_for_network(rgb, width, height))[None].to(self._device)
        logits = self._deployed.network(resized.movedim(3, 1).float())
        features = logits.deepest_detail[0].cpu()
        probabilities = logits.fused[0].softmax(dim=0).cpu()
        return features, functional.adaptive_avg_pool2d(probabilities, features.shape[1:])

    def segment(self, rgb: np.ndarray) -> Segmentation:
        return interpret(self.probabilities(rgb), self.manifest, (rgb.shape[1], rgb.shape[0]))

    @torch.no_grad()
    def attention(self, rgb: np.ndarray) -> dict[str, np.ndarray]:
        """AFR's two maps, from 0 to 1. Empty for a network without AFR."""
        refinement = self._deployed.network(self._input(rgb).movedim(3, 1).float()).refinement
        maps = {"CALA": refinement.cala, "UHFA": refinement.uhfa} if refinement else {}
        return {name: values[0, 0].cpu().numpy() for name, values in maps.items()}

    def _input(self, rgb: np.ndarray) -> Tensor:
        resized = resize_for_network(rgb, self.manifest.input_width, self.manifest.input_height)
        return torch.from_numpy(resized)[None].to(self._device)
