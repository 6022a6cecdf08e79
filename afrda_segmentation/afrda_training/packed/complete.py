"""From a packed folder and its encoder to a model folder. This needs no PyTorch."""

import shutil
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.files import new_folder, require_unused
from afrda_segmentation.model_folder import GRAPH_FILE, SKELETON_FILE
from afrda_training.packed import DIGEST_KEY, ENCODER_KEY, ENCODER_PREFIX, HEAD_FILE, HEAD_PREFIX
from afrda_training.packed.weights import digest, find_encoder, read_tensors


def _read_skeleton(path: Path) -> tuple[onnx.ModelProto, dict[str, str]]:
    try:
        model = onnx.load(path, load_external_data=False)
    except DecodeError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    notes = {entry.key: entry.value for entry in model.metadata_props}
    if not {ENCODER_KEY, DIGEST_KEY} <= notes.keys():
        raise InputError(f"{path} is damaged or is not a skeleton: it names no encoder")
    return model, notes


def _filled(packed: Path, encoder_weights: Path | None) -> onnx.ModelProto:
    model, notes = _read_skeleton(packed / SKELETON_FILE)
    tensors = read_tensors(packed / HEAD_FILE, HEAD_PREFIX)
    file = find_encoder(notes[ENCODER_KEY], encoder_weights)
    encoder = read_tensors(file, ENCODER_PREFIX)
    wanted = [value.name for value in model.graph.input[1:]]
    # The self-check alone could pass with other weights, were all of its sample unfamiliar.
    if digest(encoder[name] for name in wanted if name in encoder) != notes[DIGEST_KEY]:
        raise InputError(
            f"{file} is not the {notes[ENCODER_KEY]} on which {packed.name} was trained"
        )
    tensors |= encoder
    if missing := [name for name in wanted if name not in tensors]:
        raise InputError(f"{packed / HEAD_FILE} is another model's: it lacks {missing[0]}")
    del model.graph.input[1:]
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(tensors[name], name) for name in wanted
    )
    return model


def complete(packed: Path, out: Path, encoder_weights: Path | None, replace: bool = False) -> None:
    """Writes or replaces the folder only if the new one passes its self-check."""
    if not replace:
        require_unused(out)
    model = _filled(packed, encoder_weights)
    with new_folder(out.absolute()) as folder:
        for path in packed.iterdir():
            if path.is_file() and path.name not in (SKELETON_FILE, HEAD_FILE):
                shutil.copyfile(path, folder / path.name)
        onnx.save(model, folder / GRAPH_FILE)
        try:
            Segmenter(folder, "onnxruntime")
        except InputError as error:
            raise InputError(str(error).replace(str(folder), str(packed))) from error
        if replace:
            shutil.rmtree(out, ignore_errors=True)
