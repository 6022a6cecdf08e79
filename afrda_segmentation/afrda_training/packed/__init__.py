"""A model folder without its frozen encoder, which is public and most of its size.

The graph's weights are inputs of a skeleton, each named for the tensor that fills it.
"""

from pathlib import Path

from afrda_segmentation.model_folder import SKELETON_FILE

HEAD_FILE = "head.safetensors"
HEAD_PREFIX = "network."  # then the tensor's name in the state dict, as the exporter has it
ENCODER_PREFIX = "encoder."  # then its name on the hub
ENCODER_KEY, DIGEST_KEY = "encoder", "encoder_sha256"  # in the skeleton's metadata


def is_packed(folder: Path) -> bool:
    return (folder / SKELETON_FILE).is_file()
