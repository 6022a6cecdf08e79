"""Making the ground that the robot crossed familiar to a large model."""

from dataclasses import replace

import cv2
import numpy as np
import torch
from torch.nn import functional

from afrda_segmentation.console import progress
from afrda_training.checkpoint import Checkpoint
from afrda_training.drive.stored import StoredDrive, spread
from afrda_training.networks.familiarity import directions
from afrda_training.networks.frozen import FeatureCache
from afrda_training.networks.layers import SUSPICION
from afrda_training.predictor import Predictor
from afrda_training.scoring.mistakes import SMALLEST_HAZARD
from afrda_training.taxonomy import HAZARDS

FRAMES, PATCHES = 40, 1024
MARGIN = 0.04  # of the width, round whoever stood on the track: feet, and a shadow


def without_hazards(track: np.ndarray, probabilities: np.ndarray, names: list[str]) -> np.ndarray:
    """Whoever walked ahead of the robot covers ground that it crossed later, and is no ground.

    A speck on the track is a leaf or a tuft, which the robot did cross.
    """
    suspected = probabilities[np.isin(names, HAZARDS)].sum(axis=0) >= SUSPICION
    _, regions, statistics, _ = cv2.connectedComponentsWithStats(suspected.view(np.uint8))
    suspected &= statistics[regions, cv2.CC_STAT_AREA] >= SMALLEST_HAZARD * suspected.size
    reach = 2 * round(MARGIN * suspected.shape[1]) + 1
    grown = cv2.dilate(suspected.view(np.uint8), np.ones((reach, reach), np.uint8))
    return np.asarray(track & (cv2.resize(grown, track.shape[::-1]) == 0))


def with_driven_ground(
    large: Checkpoint, drive: StoredDrive, device: torch.device, seen: FeatureCache
) -> Checkpoint | None:
    """The same network, with patches that lie wholly on the track in its bank of driven ground.

    None for a network that does not judge by familiarity.
    """
    settings, rng = large.recipe.network, np.random.default_rng(0)
    if not settings.familiarity:
        return None
    predictor = Predictor(large, device, teaching=seen)
    frames, found = spread(drive.tracked, FRAMES), list[torch.Tensor]()
    for rgb, track in map(drive.read, progress(frames, "Learning the track")):
        assert track is not None
        probabilities, features = predictor.probabilities_and_features(rgb)
        clear = torch.from_numpy(without_hazards(track, probabilities, large.classes.names))
        grid = features.shape[2], features.shape[3]
        on_track = functional.adaptive_avg_pool2d(clear[None].float(), grid)[0] == 1
        patches = directions(features)[0][on_track]
        found.extend(patches[rng.permutation(len(patches))[: PATCHES // len(frames)]])
    if not found:
        return large
    earlier = large.network.get("familiarity.driven", torch.empty(0))
    driven = torch.cat([earlier, torch.stack(found)])
    familiarity = settings.familiarity.model_copy(update={"driven_patches": len(driven)})
    network = settings.model_copy(update={"familiarity": familiarity})
    return replace(
        large,
        recipe=large.recipe.model_copy(update={"network": network}),
        network=large.network | {"familiarity.driven": driven},
    )
