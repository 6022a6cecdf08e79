"""A dataset and a recipe small enough to train in seconds."""

import itertools

import numpy as np

from afrda_training.datasets.ycor import CLASS_IDS, write_frame

RECIPE = """\
sources: [{root: toy data, split: train}]
network: {encoder: resnet10t, pretrained: false, input_width: 64, input_height: 64}
steps: 60
batch_size: 4
lr: 1e-3
warmup_steps: 2
checkpoint_every: 30
"""
GROUND = {"train": (60, 180, 60), "val": (60, 180, 60), "autumn": (90, 170, 50)}


def write_workspace(folder):
    """Green ground on one side of a random column, and a red obstacle on the other."""
    rng = np.random.default_rng(0)
    for split, index in itertools.product(GROUND, range(8)):
        ground = np.broadcast_to((np.arange(96) < rng.integers(25, 70)) ^ bool(index % 2), (80, 96))
        grain = rng.integers(-30, 30, (80, 96, 1))  # a frame without any would be doubted
        rgb = (np.where(ground[..., None], GROUND[split], (180, 50, 50)) + grain).astype(np.uint8)
        labels = np.where(ground, CLASS_IDS["grass"], CLASS_IDS["obstacle"]).astype(np.uint8)
        write_frame(folder / "toy data" / split / str(index), rgb, labels)
    (folder / "toy.yaml").write_text(RECIPE)
    return folder
