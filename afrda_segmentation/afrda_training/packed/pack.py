"""From a run on a frozen DINOv2 to a packed folder."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxscript import optimizer
from safetensors.numpy import save

from afrda_segmentation import InputError
from afrda_segmentation.files import new_folder, require_unused
from afrda_segmentation.model_folder import GRAPH_FILE, SKELETON_FILE
from afrda_training.export import (
    Deployed,
    manifest_of,
    trained_checkpoint,
    without_notes,
    write_model_folder,
)
from afrda_training.networks.encoders import DINOV2_SIZES
from afrda_training.packed import DIGEST_KEY, ENCODER_KEY, ENCODER_PREFIX, HEAD_FILE, HEAD_PREFIX
from afrda_training.packed.complete import complete
from afrda_training.packed.weights import digest, find_encoder, read_tensors

ERRORS_ONLY = 3
CARD = """\
# {name}

AFRDA on a frozen `{encoder}`. `model.yaml` has its classes and its recipe.

The encoder is not part of what was trained. While this folder has no `model.onnx`,
`afrda export FOLDER --out DIR` adds it.
"""


def _hub_names(ours: dict[str, np.ndarray], file: Path) -> dict[str, str]:
    """Matched by value, since transformers renames tensors as it loads them."""
    theirs = {digest([tensor]): name for name, tensor in read_tensors(file, ENCODER_PREFIX).items()}
    try:
        return {name: theirs[digest([tensor])] for name, tensor in ours.items()}
    except KeyError:
        raise InputError(f"the run's encoder is not the one in {file}") from None


def _skeleton(model: onnx.ModelProto, names: dict[str, str]) -> onnx.ModelProto:
    """Initialisers become inputs under their new names, where the optimiser cannot fold them."""
    graph, weights = model.graph, {}
    for tensor in [one for one in graph.initializer if one.name in names]:
        name = names[tensor.name]
        weights[name] = onnx.helper.make_tensor_value_info(name, tensor.data_type, tensor.dims)
        graph.initializer.remove(tensor)
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    graph.input.extend(weights.values())
    del graph.value_info[:]
    model = optimizer.optimize(model)
    del model.graph.value_info[:]
    used = {name for node in model.graph.node for name in node.input}
    for unused in [value for value in model.graph.input if value.name not in used]:
        model.graph.input.remove(unused)
    return without_notes(model)


def pack_run(run: Path, out: Path, encoder_weights: Path | None) -> None:
    """Writes the folder only if completing it reproduces PyTorch."""
    require_unused(out)
    checkpoint = trained_checkpoint(run)
    settings = checkpoint.recipe.network
    if not (settings.frozen and settings.pretrained and settings.encoder in DINOV2_SIZES):
        raise InputError(f"--head-only needs a run on a pretrained, frozen DINOv2: {run} is not")
    hub_name, deployed = f"facebook/{settings.encoder}", Deployed(checkpoint)
    state = {name: tensor.contiguous().numpy() for name, tensor in checkpoint.network.items()}
    frozen = {name: tensor for name, tensor in state.items() if name.startswith("encoder.")}
    head = {name: tensor for name, tensor in state.items() if name not in frozen}
    stored = _hub_names(frozen, find_encoder(hub_name, encoder_weights))
    names = {HEAD_PREFIX + name: stored.get(name, HEAD_PREFIX + name) for name in state}
    encoder = {stored[name]: tensor for name, tensor in frozen.items()}

    onnxruntime.set_default_logger_severity(ERRORS_ONLY)  # it remarks on an unoptimised graph
    card = CARD.format(name=out.absolute().name, encoder=hub_name)
    with new_folder(out.absolute()) as folder, tempfile.TemporaryDirectory() as scratch:
        write_model_folder(deployed, manifest_of(checkpoint), folder, card, optimise=False)
        skeleton = _skeleton(onnx.load(folder / GRAPH_FILE), names)
        (folder / GRAPH_FILE).unlink()
        needed = (encoder[one.name] for one in skeleton.graph.input if one.name in encoder)
        onnx.helper.set_model_props(skeleton, {ENCODER_KEY: hub_name, DIGEST_KEY: digest(needed)})
        onnx.save(skeleton, folder / SKELETON_FILE)
        (folder / HEAD_FILE).write_bytes(save(head))
        complete(folder, Path(scratch) / "model", encoder_weights)
