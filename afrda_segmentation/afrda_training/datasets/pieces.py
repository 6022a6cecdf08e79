"""Things to paste, as RGBA pictures: cut-outs, made-up shapes, puddles and shadows."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

CORNERS = 14
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def smooth_noise(rng: Generator, shape: Sequence[int], feature: Sequence[float]) -> np.ndarray:
    """Its features are about this many rows by columns."""
    cells = np.ceil(np.divide(shape[:2], feature)).astype(int) + 1
    return cv2.resize(rng.standard_normal(cells, np.float32), (shape[1], shape[0]))


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _rgba(colours: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    return np.dstack([colours, 255 * opacity]).clip(0, 255).astype(np.uint8)


def placed(rgba: np.ndarray, size: float, degrees: float) -> np.ndarray:
    """Turned, and scaled to the area of a square of this size."""
    scale = size / math.sqrt(rgba.shape[0] * rgba.shape[1])
    shape = np.ceil(np.multiply(rgba.shape[1::-1], scale)).astype(int)
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    rgba = cv2.resize(rgba, shape.tolist(), interpolation=interpolation)
    turn = cv2.getRotationMatrix2D(((shape - 1) / 2).tolist(), degrees, 1)
    bounds = np.ceil(np.abs(turn[:, :2]) @ shape).astype(int)
    turn[:, 2] += (bounds - shape) / 2
    colours = cv2.warpAffine(rgba[..., :3], turn, bounds, borderMode=cv2.BORDER_REPLICATE)
    alpha = cv2.warpAffine(rgba[..., 3], turn, bounds)
    left, top, width, height = cv2.boundingRect(alpha)
    return np.dstack([colours, alpha])[top : top + max(height, 1), left : left + max(width, 1)]


def relit(rgba: np.ndarray, ground: np.ndarray, rng: Generator) -> np.ndarray:
    """In other colours, and at times camouflaged in the ground's."""
    own = np.array(cv2.mean(rgba, rgba[..., 3])[:3]) + 1
    saturation, gains = rng.uniform(0.2, 1.3), rng.uniform(0.55, 1.25) * rng.uniform(0.85, 1.15, 3)
    if rng.random() < 0.25:
        saturation /= 2
        gains *= (ground / (saturation * own + (1 - saturation) * LUMA @ own)) ** rng.uniform(
            0.5, 1
        )
    mixing = gains[:, None] * (saturation * np.eye(3) + (1 - saturation) * LUMA)
    return np.dstack([cv2.transform(rgba[..., :3], mixing), rgba[..., 3]])


def _lump(shape: tuple[int, int], rng: Generator) -> np.ndarray:
    """From round to square, and dented."""
    angles = np.linspace(0, math.tau, CORNERS, endpoint=False) + rng.random()
    waves = np.column_stack([np.cos(angles), np.sin(angles)])
    corners = np.sign(waves) * np.abs(waves) ** rng.uniform(0.2, 1.0)
    corners *= 1 - rng.uniform(0, 0.3) * rng.random((CORNERS, 1))
    filled = np.zeros(shape, np.uint8)
    points = ((corners + 1) / 2 * np.subtract(shape[::-1], 1)).round().astype(np.int32)
    return cv2.fillPoly(filled, [points], 255, cv2.LINE_AA) / np.float32(255)


def _beast(shape: tuple[int, int], rng: Generator) -> np.ndarray:
    """A body on legs, with a neck and a head."""
    height, width = shape
    filled, belly = np.zeros(shape, np.uint8), rng.uniform(0.55, 0.85)

    def at(across: float, down: float) -> tuple[int, int]:
        return round(across * width), round(down * height)

    cv2.ellipse(
        filled, at(0.43, (belly + 0.15) / 2), at(0.38, (belly - 0.15) / 2), 0, 0, 360, 255, -1
    )
    for hip in rng.uniform((0.1, 0.15, 0.6, 0.65), (0.2, 0.3, 0.7, 0.78)):
        foot = at(hip + rng.normal(0, 0.04), rng.uniform(0.9, 1))
        cv2.line(filled, at(hip, 0.45), foot, 255, max(round(rng.uniform(0.03, 0.08) * width), 1))
    head = at(0.9, rng.uniform(0.1, 0.85))
    cv2.line(filled, at(0.7, 0.35), head, 255, max(round(rng.uniform(0.1, 0.2) * height), 1))
    return cv2.GaussianBlur(filled, (0, 0), 0.7) / np.float32(255)


def _sprawled(shape: tuple[int, int], rng: Generator) -> np.ndarray:
    """The opacities of a lying person's skin, shirt and trousers."""
    height, width = shape
    parts = np.zeros((3, *shape), np.uint8)

    def limb(part: int, start: tuple[float, float], end: tuple[float, float], girth: float) -> None:
        ends = [(round(across * width), round(down * height)) for across, down in (start, end)]
        cv2.line(parts[part], ends[0], ends[1], 255, max(round(girth * height), 1), cv2.LINE_AA)

    limb(0, (0.07, 0.55), (0.09, 0.55), 0.45)
    limb(1, (0.24, 0.6), (0.45, 0.6), 0.7)
    limb(1, (0.22, 0.4), (rng.uniform(0.1, 0.5), 0.12), 0.2)
    for knee in rng.uniform((0.2, 0.6), (0.6, 0.8)):
        limb(2, (0.53, 0.6), (0.74, knee), 0.38)
        limb(2, (0.74, knee), (0.95, 0.8), 0.28)
    return parts / np.float32(255)


def lying_person(size: float, rng: Generator) -> np.ndarray:
    shape = max(round(size / 2), 4), max(round(size * 2), 16)
    parts = _sprawled(shape, rng)
    skin = rng.uniform(0.35, 1) * np.array([225, 175, 145])
    clothes = rng.uniform(20, 200, (2, 1)) * rng.uniform(0.5, 1.2, (2, 3))
    folds = 1 + 0.15 * smooth_noise(rng, shape, (shape[0] / 3, shape[0] / 5))
    colours = np.vstack([skin, clothes])[parts.argmax(axis=0)] * folds[..., None]
    return _rgba(colours, parts.max(axis=0))


def _surface(
    shape: tuple[int, int], ground: np.ndarray, textures: Sequence[np.ndarray], rng: Generator
) -> np.ndarray:
    """A photographed texture or a streaked one, often in the ground's own colour."""
    earthy = rng.uniform(40, 190) * np.array([1, rng.uniform(0.6, 0.95), rng.uniform(0.35, 0.8)])
    colours = ground, np.full(3, rng.uniform(15, 235)), earthy, rng.uniform(10, 240, 3)
    colour = colours[rng.choice(4, p=(0.35, 0.25, 0.25, 0.15))] * rng.uniform(0.9, 1.1, 3)
    colour = (colour * rng.uniform(0.6, 1.15)).astype(np.float32)
    if textures and rng.random() < 0.5:
        texture = np.rot90(textures[int(rng.integers(len(textures)))], int(rng.integers(4)))
        scale = min(log_uniform(rng, 1, 4), *np.divide(texture.shape[:2], shape))
        rows, columns = np.maximum(np.multiply(shape, scale).astype(int), 1)
        top, left = rng.integers(0, np.subtract(texture.shape[:2], (rows, columns)), endpoint=True)
        cut = np.ascontiguousarray(texture[top : top + rows, left : left + columns])
        cut = cv2.resize(cut, shape[::-1]).astype(np.float32) + 1
        return (
            cut if rng.random() < 0.4 else cut * (colour / np.array(cv2.mean(cut)[:3], np.float32))
        )
    fibre = log_uniform(rng, 0.8, 8)
    grain = smooth_noise(rng, shape, (fibre, fibre * log_uniform(rng, 0.7, 8)))
    if rng.random() < 0.3:
        grain = 2.5 * np.minimum(np.abs(grain), 0.8) - 1.2  # furrowed, as bark is
    stains = smooth_noise(rng, shape, (max(shape) / 4,) * 2)
    return (1 + rng.uniform(0.02, 0.3) * grain + rng.uniform(0, 0.25) * stains)[..., None] * colour


def made_up(
    size: float, ground: np.ndarray, textures: Sequence[np.ndarray], rng: Generator, kind: str = ""
) -> np.ndarray:
    """A rock, a log, a stake or an animal, lit from above."""
    kind = kind or rng.choice(["rock", "log", "stake", "animal"], p=(0.4, 0.25, 0.1, 0.25))
    lengths = {"rock": (1, 2), "log": (3, 12), "stake": (5, 25), "animal": (1, 1.8)}
    stretch = math.sqrt(rng.uniform(*lengths[kind]))
    girth = size / stretch * (0.6 if kind == "stake" else 1)
    shape = max(round(girth), 3), max(round(girth * stretch**2), 3)
    opacity = _beast(shape, rng) if kind == "animal" else _lump(shape, rng)
    reach = max(shape[0] // 3, 2)
    bulge = cv2.blur(opacity, (reach, reach), borderType=cv2.BORDER_CONSTANT)
    underside = rng.uniform(0.1, 0.7) * np.linspace(0.5, -1, shape[0], dtype=np.float32)[:, None]
    light = 0.55 + 0.5 * bulge + underside * 0.7
    rgba = _rgba(_surface(shape, ground, textures, rng) * light[..., None], opacity)
    degrees = rng.normal(90 if kind == "stake" else 0, 20 if kind == "log" else 6)
    return placed(rgba, math.sqrt(shape[0] * shape[1]), degrees)


def flat_patch(size: float, rng: Generator) -> np.ndarray:
    """Positive inside a ragged patch that lies on the ground, and so is foreshortened."""
    stretch = math.sqrt(log_uniform(rng, 1.2, 12))
    shape = max(round(size / stretch), 4), max(round(size * stretch), 4)
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in shape)
    rim = sum(smooth_noise(rng, shape, np.divide(shape, n).tolist()) / n for n in (3, 7, 16))
    inside = 1 - down[:, None] - across
    return np.minimum(inside - 0.3 + rng.uniform(0.3, 0.9) * rim, inside - 0.05)


def shadow(size: float, rng: Generator) -> np.ndarray:
    patch = flat_patch(size, rng)
    if rng.random() < 0.5:  # of leaves
        patch = np.minimum(
            patch, 0.2 + 0.3 * smooth_noise(rng, patch.shape, (2, rng.uniform(3, 9)))
        )
    opacity = rng.uniform(0.2, 0.65) * (patch / rng.uniform(0.05, 0.4)).clip(0, 1)
    return _rgba(np.broadcast_to(np.array([0, 4, 16], np.float32), (*patch.shape, 3)), opacity)


def puddle(
    patch: np.ndarray, mirrored: np.ndarray, under: np.ndarray, rng: Generator
) -> np.ndarray:
    """Water over the ground `under`, which shows through its shallows, in a rim of wet ground.

    It reflects `mirrored` and the sky, and more so on its far side, where the view grazes it.
    """
    shape, ground = patch.shape, under.mean(axis=(0, 1))
    far = np.linspace(1, 0, shape[0], dtype=np.float32)[:, None]
    brightness, blue = min(ground.mean() * rng.uniform(1, 2.5) + 30, 250), rng.uniform(0, 0.35)
    sky = brightness * np.array([1 - blue, 1 - blue / 2, 1], np.float32)
    treeline = smooth_noise(rng, shape, (3 * shape[0], log_uniform(rng, 5, 60)))
    open_sky = (3 * (1 - 2 * far + rng.normal(0, 1) + treeline / 2)).clip(0, 1)[..., None]
    image = cv2.blur(mirrored + open_sky * (sky - mirrored), (2, int(rng.integers(1, 7))))
    ripples = smooth_noise(rng, shape, (log_uniform(rng, 1, 4), log_uniform(rng, 5, 30)))
    gloss = log_uniform(rng, 0.12, 0.9) * (1 + rng.choice([0.02, 0.3]) * rng.random() * ripples)
    gloss *= 1 - rng.uniform(0, 0.8) * (1 - far)
    mud = ground * rng.uniform(0.55, 1.3) * np.array([1, 1, 1 - rng.uniform(0, 0.3)])
    # Water fills the ground's own hollows, which are its darker spots.
    grey = cv2.blur(under @ LUMA, (3, 2))
    depth = patch + rng.uniform(0, 0.1) * (grey.mean() - grey) / (grey.std() + 1)
    wet = under * rng.uniform(0.55, 1)
    murky = rng.uniform(0.6, 1) * (depth / log_uniform(rng, 0.04, 0.5)).clip(0, 1)
    water = wet + murky[..., None] * (mud - wet)
    water += (gloss * (depth / log_uniform(rng, 0.03, 0.25)).clip(0, 1))[..., None] * (
        image - water
    )
    return _rgba(water, (1 + np.minimum(depth, patch + 0.05) / rng.uniform(0.05, 0.25)).clip(0, 1))
