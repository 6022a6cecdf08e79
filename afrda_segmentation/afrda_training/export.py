"""From a training run to a model folder."""

import logging
import warnings
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import torch
from safetensors.torch import save
from torch import Tensor, nn

from afrda_segmentation import InputError, model_folder
from afrda_segmentation.backends.cpu import OnnxRuntimeBackend
from afrda_segmentation.files import new_folder, require_unused
from afrda_segmentation.images import write_image
from afrda_training.checkpoint import Checkpoint
from afrda_training.networks.layers import class_probabilities, resize

EXPORT_TOLERANCE = 1e-3
OPSET = 18
CARD_FILE = "README.md"
WEIGHTS_FILE = "weights.safetensors"  # for training to start from: the graph has them folded


class Deployed(nn.Module):
    """N×H×W×3 bytes in, class probabilities at half that resolution out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.network, self._classes = checkpoint.build_network(), checkpoint.classes

    def forward(self, rgb: Tensor) -> Tensor:
        images, size = rgb.permute(0, 3, 1, 2).float(), (rgb.shape[1] // 2, rgb.shape[2] // 2)
        network = self.network
        if not (network.familiarity or network.adapter):
            return class_probabilities(resize(network.predict(images), size))
        logits = network(images)
        probabilities = class_probabilities(resize(logits.fused, size))
        if network.adapter:
            earlier = class_probabilities(resize(logits.unadapted, size))
            probabilities = network.adapter.corrected(
                earlier, probabilities, logits.texture, self._classes
            )
        if network.familiarity:
            return network.familiarity(probabilities, logits.deepest_detail, self._classes)
        return probabilities


def write_graph(module: nn.Module, example: Tensor, path: Path, optimise: bool = True) -> None:
    """Optimising folds and renames the weights."""
    # The exporter warns about its own internals, which a user can do nothing about.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            module.eval(),
            (example,),
            input_names=["rgb"],
            output_names=["probabilities"],
            opset_version=OPSET,
            optimize=optimise,
            verbose=False,
        )
    assert program is not None
    onnx.save(without_notes(program.model_proto), path)


def without_notes(model: onnx.ModelProto) -> onnx.ModelProto:
    """The exporter notes stack traces, with this machine's paths, on every node."""
    graph = model.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]
    return model


def _self_check_sample(width: int, height: int) -> np.ndarray:
    """A synthetic pattern, so that a model folder discloses none of its training frames."""
    blocks = np.random.default_rng(0).integers(0, 256, (height // 16, width // 16, 3), np.uint8)
    return cv2.resize(blocks, (width, height), interpolation=cv2.INTER_NEAREST)


def _without_folders(value: Any) -> Any:
    """Paths keep their last name only, since a model folder is passed on to others."""
    if isinstance(value, dict):
        return {key: _without_folders(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_folders(item) for item in value]
    return value.name if isinstance(value, Path) else value


def manifest_of(checkpoint: Checkpoint) -> model_folder.Manifest:
    recipe = _without_folders(checkpoint.recipe.model_dump())
    return model_folder.Manifest(
        input_width=checkpoint.recipe.network.frame_size[0],
        input_height=checkpoint.recipe.network.frame_size[1],
        classes=checkpoint.classes.classes,
        navigable=checkpoint.classes.navigable,
        threshold=checkpoint.recipe.threshold,
        unscored=checkpoint.recipe.unscored,
        provenance={"steps": checkpoint.step, "torch": str(torch.__version__), "recipe": recipe},
    ).with_default_roles()


def trained_checkpoint(run: Path) -> Checkpoint:
    checkpoint = Checkpoint.load(run)
    if checkpoint.step == 0:
        raise InputError(f"{run} has not been trained yet: resume it with 'afrda train --resume'")
    return checkpoint


def export_run(run: Path, out: Path, check: model_folder.SafetyCheck | None = None) -> float:
    require_unused(out)
    checkpoint = trained_checkpoint(run)
    manifest = manifest_of(checkpoint).model_copy(update={"check": check})
    return write_model_folder(Deployed(checkpoint), manifest, out, weights=checkpoint.network)


def write_model_folder(
    deployed: nn.Module,
    manifest: model_folder.Manifest,
    out: Path,
    card: str = "",
    optimise: bool = True,
    weights: dict[str, Tensor] | None = None,
) -> float:
    """Write the folder whole or not at all. Return the largest difference from PyTorch."""
    deployed.eval()
    sample = _self_check_sample(manifest.input_width, manifest.input_height)
    example = torch.from_numpy(sample)[None]
    with torch.no_grad():
        expected = deployed(example)[0].numpy()

    with new_folder(out.absolute()) as folder:
        write_image(folder / model_folder.SAMPLE_FILE, sample)
        np.save(folder / model_folder.EXPECTED_FILE, expected.astype(np.float16))
        if card:
            (folder / CARD_FILE).write_text(card, encoding="utf-8")
        if weights:
            tensors = {name: tensor.contiguous() for name, tensor in weights.items()}
            (folder / WEIGHTS_FILE).write_bytes(save(tensors))
        model_folder.write_manifest(folder, manifest)
        write_graph(deployed, example, folder / model_folder.GRAPH_FILE, optimise)
        actual = OnnxRuntimeBackend(folder / model_folder.GRAPH_FILE, manifest).probabilities(
            sample
        )
        difference = float(np.abs(actual - expected).max())
        if not difference <= EXPORT_TOLERANCE:
            raise InputError(f"the exported graph differs from PyTorch by {difference:.2g}")
    return difference
