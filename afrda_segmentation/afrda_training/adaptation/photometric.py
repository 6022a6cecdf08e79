"""The strong changes of colour and focus through which the student must see its target."""

import numpy as np
import torch
from torch import Tensor
from torchvision.transforms.v2 import functional

JITTER_CHANCE, JITTER_STRENGTH = 0.8, 0.2
BLUR_CHANCE, BLUR_DEVIATIONS, BLUR_KERNEL = 0.5, (0.15, 1.15), [9, 9]


def _jittered(image: Tensor, rng: np.random.Generator) -> Tensor:
    brightness, contrast, saturation, hue = rng.uniform(-1, 1, 4) * JITTER_STRENGTH
    changes = [
        lambda values: values + brightness,
        lambda values: values * (1 + contrast),
        lambda values: functional.adjust_saturation(values, 1 + saturation),
        lambda values: functional.adjust_hue(values, hue),
    ]
    for index in rng.permutation(len(changes)):
        image = changes[index](image).clamp(0, 1)
    return image


def distorted(rgb: Tensor, jitter: bool, blur: bool, rng: np.random.Generator) -> Tensor:
    """N×3×H×W values from 0 to 255, in and out."""
    images = []
    for image in rgb.contiguous() / 255:
        if jitter and rng.random() < JITTER_CHANCE:
            image = _jittered(image, rng)
        if blur and rng.random() < BLUR_CHANCE:
            image = functional.gaussian_blur(image, BLUR_KERNEL, rng.uniform(*BLUR_DEVIATIONS))
        images.append(image)
    return (255 * torch.stack(images)).contiguous(memory_format=torch.channels_last)
