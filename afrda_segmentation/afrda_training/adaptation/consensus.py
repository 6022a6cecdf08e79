"""Patches of the target that look alike to the encoder get one verdict from the teacher.

Of something that the source lacks, such as a log, the teacher doubts some patches and trusts
others. Its mean doubt over all the target's logs tells them from the ground far better.
"""

from collections.abc import Iterable

import cv2
import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn.functional import normalize

from afrda_training.datasets.labelled import IGNORED

ROUNDS = 10
SHARPNESS = 30.0  # of a cell's membership, per unit of cosine similarity
SPECK_CELLS = 4
RIM_CELLS = 0.4


def _rows(maps: Tensor) -> Tensor:
    return maps.flatten(1).T


class Groups:
    """Spherical k-means over cells, each given as features and as class probabilities."""

    def __init__(self, frames: Iterable[tuple[Tensor, Tensor]], count: int) -> None:
        features, probabilities = (
            torch.cat([*map(_rows, maps)]) for maps in zip(*frames, strict=True)
        )
        self._mean = features.mean(dim=0)
        directions = normalize(features - self._mean)
        order = torch.randperm(len(directions), generator=torch.Generator().manual_seed(0))
        self._centres = directions[order[:count]]
        for _ in range(ROUNDS):
            nearest = (directions @ self._centres.T).argmax(dim=1)
            self._centres = normalize(self._centres.index_add(0, nearest, directions))
        membership = self._membership(features)
        self.probabilities = normalize(membership.T @ probabilities, p=1).numpy()

    def _membership(self, features: Tensor) -> Tensor:
        return (SHARPNESS * normalize(features - self._mean) @ self._centres.T).softmax(dim=1)

    def votes(self, features: Tensor, labels: np.ndarray) -> np.ndarray:
        """Classes × rows × columns, given each group's label."""
        ballots = np.eye(self.probabilities.shape[1], dtype=np.float32)[labels]
        votes = self._membership(_rows(features)).numpy() @ ballots
        return votes.T.reshape(-1, *features.shape[1:])


def without_doubted_specks(
    votes: np.ndarray, probabilities: np.ndarray, navigable_ids: list[int]
) -> np.ndarray:
    """A tuft or a bright leaf is doubted too. There the teacher's own verdict stands."""
    islands, _ = ndimage.label(votes[navigable_ids].sum(axis=0) < 0.5)
    is_speck = (islands > 0) & (np.bincount(islands.ravel())[islands] <= SPECK_CELLS)
    return np.where(is_speck, probabilities, votes)


def with_open_rims(labels: np.ndarray, navigable_ids: list[int], cell: float) -> np.ndarray:
    """A cell that an obstacle only touches is blocked, so the student finds the edge itself.

    Ground wholly inside an obstacle is left open too: it is as often a puddle's middle.
    """
    navigable = np.isin(labels, navigable_ids)
    enclosed = navigable & ndimage.binary_fill_holes(~navigable)
    navigable &= ~enclosed
    side = 2 * round(RIM_CELLS * cell) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    near_ground = cv2.dilate(navigable.view(np.uint8), disc) > 0
    return np.where(enclosed | (near_ground & ~navigable), np.uint8(IGNORED), labels)
