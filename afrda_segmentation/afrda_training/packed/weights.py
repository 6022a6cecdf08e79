"""Reading tensors without PyTorch, from a file or from the Hugging Face hub."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from afrda_segmentation import InputError

WEIGHTS_FILE = "model.safetensors"


def read_tensors(path: Path, prefix: str) -> dict[str, np.ndarray]:
    try:
        return {prefix + name: tensor for name, tensor in load_file(path).items()}
    except (OSError, SafetensorError, TypeError) as error:
        raise InputError(f"{path} is missing or damaged: {error}") from error


def digest(tensors: Iterable[np.ndarray]) -> str:
    total = hashlib.sha256()
    for tensor in tensors:
        total.update(f"{tensor.dtype}{tensor.shape}".encode() + tensor.tobytes())
    return total.hexdigest()


def find_encoder(hub_name: str, root: Path | None) -> Path:
    """The weights' file: in ROOT/NAME, as for training, or in ROOT, or else from the hub."""
    name = Path(hub_name).name
    remedy = (
        f"On a machine that is online, run: hf download {hub_name} --local-dir WEIGHTS/{name}\n"
        "Then pass --encoder-weights WEIGHTS."
    )
    if root:
        for folder in (root / name, root):
            if (folder / WEIGHTS_FILE).is_file():
                return folder / WEIGHTS_FILE
        raise InputError(f"{root / name / WEIGHTS_FILE} does not exist. {remedy}")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(hub_name, WEIGHTS_FILE))
    except Exception as error:  # those of its HTTP client pass through, and are no OSError
        raise InputError(f"{hub_name} cannot be downloaded: {error}\n{remedy}") from error
