"""Random changes of view and light. They draw on torch's generator, which the caller seeds."""

import math
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torchvision import tv_tensors
from torchvision.transforms import InterpolationMode, v2

from afrda_training.datasets.conditions import blurred, darkened, fogged
from afrda_training.recipe import Stage

WHOLE_VIEW_SHARE = 0.25
VIEW_AREAS, CLOSE_UP_AREAS = (0.35, 1.0), (0.06, 0.35)  # of the frame
STRETCH = 1.3
BRIGHTNESSES, DENSEST_FOG, LONGEST_BLUR = (0.12, 0.6), 0.8, 34.0


def _resized(size: tuple[int, int]) -> v2.Resize:
    return v2.Resize(size[::-1])


def _covering(
    shape: tuple[int, ...], fitted: tuple[int, int] | None, size: tuple[int, int]
) -> v2.RandomCrop:
    """A window that has this size once the frame is scaled to fit, or enlarged to hold it."""
    frame, window = np.array(shape[:2]), np.array(size[::-1])
    scale = max(min(fitted[::-1] / frame) if fitted else 1.0, *(window / frame))
    return v2.RandomCrop(np.minimum(np.rint(window / scale), frame).astype(int).tolist())


def view_transform(
    shape: tuple[int, ...], stage: Stage, fitted: tuple[int, int] | None = None
) -> v2.Transform:
    """A crop, stretched and perhaps mirrored, as cameras of other lenses and shapes would see."""
    size, whole = stage.training_size, _resized(stage.training_size)
    if stage.crops:
        return v2.Compose([_covering(shape, fitted, size), whole, v2.RandomHorizontalFlip()])
    if not stage.augment:
        return whole
    ratios = shape[1] / shape[0] / STRETCH, shape[1] / shape[0] * STRETCH
    # The robot's resizing aliases a little, and a sharper lens does the same.
    smooth = bool(torch.rand(()) < 0.5)
    crops = [
        v2.RandomResizedCrop(size[::-1], areas, ratios, InterpolationMode.BILINEAR, smooth)
        for areas in (VIEW_AREAS, CLOSE_UP_AREAS)
    ]
    rest = 1 - stage.close_up_share
    chances = [rest * WHOLE_VIEW_SHARE, rest * (1 - WHOLE_VIEW_SHARE), stage.close_up_share]
    return v2.Compose([v2.RandomChoice([whole, *crops], chances), v2.RandomHorizontalFlip()])


def viewed(
    transform: v2.Transform, rgb: np.ndarray, mask: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    image, labels = transform(_image(rgb), tv_tensors.Mask(torch.tensor(mask)))
    return _array(image), labels.numpy()


def light_transform(stage: Stage) -> v2.Transform:
    """Another season's colours, and another camera's exposure, white balance and compression."""
    changes = [
        v2.RandomApply([v2.ColorJitter(saturation=(0.1, 1), hue=0.15)], stage.recoloured_share)
    ]
    if stage.augment and not stage.crops:
        changes += [
            v2.ColorJitter(brightness=0.35, contrast=0.3, saturation=(0.6, 1.6)),
            v2.Lambda(_white_balanced),
            v2.RandomApply([v2.JPEG((30, 90))], 0.2),
        ]
    return v2.Compose(changes)


def lit(transform: v2.Transform, rgb: np.ndarray) -> np.ndarray:
    return _array(transform(_image(rgb)))


def degraded(rgb: np.ndarray, rng: Generator) -> np.ndarray:
    """Dusk, fog or the blur of a turn, up to where a frame is doubted instead."""
    kind = rng.random()
    if kind < 0.5:
        return blurred(rgb, rng.uniform(2, LONGEST_BLUR), rng.normal(0, math.pi / 8))
    if kind < 0.8:
        return darkened(rgb, rng.uniform(*BRIGHTNESSES), rng)
    return fogged(rgb, rng.uniform(0.2, DENSEST_FOG), rng)


def _white_balanced(image: torch.Tensor) -> torch.Tensor:
    return (image * torch.empty(3, 1, 1).uniform_(0.9, 1.1)).clamp_(max=255).to(torch.uint8)


def _image(rgb: np.ndarray) -> Any:
    return tv_tensors.Image(torch.from_numpy(rgb).permute(2, 0, 1))


def _array(image: torch.Tensor) -> np.ndarray:
    return image.permute(1, 2, 0).contiguous().numpy()
