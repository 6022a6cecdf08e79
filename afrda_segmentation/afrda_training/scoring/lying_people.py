"""Cut-out people laid on real ground, as a Husky's camera would see them from a few metres."""

import math
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from afrda_segmentation import InputError
from afrda_segmentation.images import find_images
from afrda_training.datasets.compositing import paste, read_cutout
from afrda_training.datasets.labelled import IGNORED, ClassSet
from afrda_training.scoring.frames import Frame, Frames
from afrda_training.scoring.mistakes import foot_of

CLASSES = ClassSet.named(["ground", "lying_person"], navigable=["ground"])
GROUND, PERSON = 0, 1
WIDTH, HEIGHT = 640, 480
CAMERA_HEIGHT, PITCH = 0.7, 0.35  # metres, radians
FOCAL_LENGTH = WIDTH / 2 / math.tan(math.radians(70 / 2))
BODY_LENGTH, DISTANCES = 1.7, (2.0, 4.0)  # metres
PLACEMENTS = 3  # of each cut-out
ON_GROUND = 0.95  # of what lies under the body's lowest quarter
CROP_SHARES = (1.0, 0.85, 0.7, 0.55)
PERSON_PREFIX = "person"


def seen_at(distance: float) -> tuple[int, int]:
    """The row of the ground at this distance, and a body's length there in pixels."""
    depth = distance * math.cos(PITCH) + CAMERA_HEIGHT * math.sin(PITCH)
    row = HEIGHT / 2 + FOCAL_LENGTH * math.tan(math.atan2(CAMERA_HEIGHT, distance) - PITCH)
    return round(row), round(FOCAL_LENGTH * BODY_LENGTH / depth)


def _laid_down(cutout: Image.Image, length: int, rng: np.random.Generator) -> np.ndarray:
    if cutout.height > cutout.width:
        cutout = cutout.rotate(int(rng.choice([90, 270])), expand=True)
    return np.asarray(cutout.resize((length, math.ceil(length * cutout.height / cutout.width))))


def _view(image: np.ndarray, share: float, across: float, interpolation: int) -> np.ndarray:
    """A 4:3 crop from the bottom edge. The smaller it is, the higher its ground reaches."""
    height = max(1, round(share * min(image.shape[0], image.shape[1] * HEIGHT / WIDTH)))
    width = min(image.shape[1], round(height * WIDTH / HEIGHT))
    left = round(across * (image.shape[1] - width))
    crop = image[-height:, left : left + width]
    return cv2.resize(crop, (WIDTH, HEIGHT), interpolation=interpolation)


def _body_in(covered: np.ndarray) -> np.ndarray:
    """The largest piece, so that a person is one hazard whatever hid a part of them."""
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(covered.astype(np.uint8))
    return pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()


class LyingPeople:
    def __init__(self, frames: Frames, folder: Path, seed: int) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
        found = find_images(folder)
        self.cutouts = [path for path in found if path.name.startswith(PERSON_PREFIX)] or found
        if not self.cutouts:
            raise InputError(f"{folder} holds no image, so there is nobody to lay down")
        self.classes, self._frames, self._seed = CLASSES, frames, seed
        self._relabelled = np.full(IGNORED + 1, IGNORED, np.uint8)
        self._relabelled[frames.classes.navigable_ids] = GROUND

    def __len__(self) -> int:
        return PLACEMENTS * len(self.cutouts)

    def cutout_of(self, index: int) -> Path:
        return self.cutouts[index // PLACEMENTS]

    def __getitem__(self, index: int) -> Frame:
        # The distance is drawn once, since near ground is easier to find and would be favoured.
        rng = np.random.default_rng([index, self._seed, PLACEMENTS])
        distance = rng.uniform(*DISTANCES)
        row, length = seen_at(distance)
        rgba = _laid_down(Image.fromarray(read_cutout(self.cutout_of(index))), length, rng)
        column = int(rng.integers(length // 2, WIDTH - length // 2))
        _, covered = paste(np.zeros((HEIGHT, WIDTH, 3), np.uint8), rgba, column, row)
        if not covered.any():
            raise InputError(f"{self.cutout_of(index)} is too faint or too thin to be a person")
        body = _body_in(covered)
        foot = foot_of(body)
        for choice in rng.permutation(len(self._frames)).tolist():
            (rgb, labels), across = self._frames[choice], rng.random()
            for share in CROP_SHARES:
                seen = cv2.LUT(_view(labels, share, across, cv2.INTER_NEAREST), self._relabelled)
                if np.mean(seen[foot] == GROUND) >= ON_GROUND:
                    seen[covered], seen[body] = IGNORED, PERSON
                    view = _view(rgb, share, across, cv2.INTER_LINEAR)
                    return paste(view, rgba, column, row)[0], seen
        raise InputError(f"no frame has labelled ground to lay a person on, {distance:.1f} m away")
