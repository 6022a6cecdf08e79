"""From class probabilities to the images of a result."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from afrda_segmentation.model_folder import Manifest

BLOCKED_COST = 255
SAMPLING = 8
NOT_FINITE = "the network's output is not finite (NaN or infinity)"


@dataclass(eq=False)
class Segmentation:
    """Five images, each the size of the input."""

    navigability: np.ndarray  # uint8: 255 navigable, 0 not
    classes: np.ndarray  # uint8 indices into the manifest's classes
    confidence: np.ndarray  # float32 probability of the likeliest class
    cost: np.ndarray  # uint8: the likeliest navigable class's where navigable, 255 elsewhere
    people: np.ndarray  # uint8: 255 on a person, who is never navigable
    doubt: str = ""  # why the frame cannot be trusted. Then nothing is navigable.

    def distrust(self, doubt: str) -> None:
        self.doubt, self.navigability = doubt, np.zeros_like(self.navigability)
        self.cost = np.full_like(self.navigability, BLOCKED_COST)

    def is_uniform(self) -> bool:
        """Whether nothing at all is blocked, or the confidence is exactly the same everywhere."""
        return bool(self.navigability.min() or not np.ptp(self._confidence_samples()))

    def class_samples(self) -> np.ndarray:
        """`classes` on a coarse grid, which costs next to nothing."""
        return self.classes[::SAMPLING, ::SAMPLING]

    def _confidence_samples(self) -> np.ndarray:
        return self.confidence[::SAMPLING, ::SAMPLING]


class _Lazy(Segmentation):
    """Driving needs only navigability, so the other images are made when first read."""

    def __init__(
        self, navigability: np.ndarray, probabilities: np.ndarray, manifest: Manifest
    ) -> None:
        self.navigability = navigability
        self._probabilities, self._manifest = probabilities, manifest

    @cached_property
    def classes(self) -> np.ndarray:  # type: ignore[override]
        return self._enlarged(self._class_cells, cv2.INTER_NEAREST_EXACT)

    @cached_property
    def confidence(self) -> np.ndarray:  # type: ignore[override]
        return self._enlarged(self._probabilities.max(axis=0), cv2.INTER_LINEAR)

    @cached_property
    def cost(self) -> np.ndarray:  # type: ignore[override]
        ground = likeliest(self._probabilities[self._manifest.navigable_ids])
        costs = np.array(self._manifest.navigable_costs, np.uint8).take(ground)
        return self._enlarged(costs, cv2.INTER_NEAREST_EXACT) | ~self.navigability

    @cached_property
    def people(self) -> np.ndarray:  # type: ignore[override]
        is_person = np.zeros(256, np.uint8)
        is_person[self._manifest.people_ids] = 255
        cells = cv2.LUT(self._class_cells, is_person)
        if not cells.any():
            return np.zeros_like(self.navigability)
        return self._enlarged(cells, cv2.INTER_NEAREST_EXACT) & ~self.navigability

    @cached_property
    def _class_cells(self) -> np.ndarray:
        return likeliest(self._probabilities)

    def class_samples(self) -> np.ndarray:
        return self._probabilities[:, ::SAMPLING, ::SAMPLING].argmax(axis=0)

    def _confidence_samples(self) -> np.ndarray:
        return self._probabilities[:, ::SAMPLING, ::SAMPLING].max(axis=0)

    def _enlarged(self, cells: np.ndarray, interpolation: int) -> np.ndarray:
        return cv2.resize(cells, self.navigability.shape[::-1], interpolation=interpolation)


def likeliest(probabilities: np.ndarray) -> np.ndarray:
    # argmax across planes is several times slower than this.
    indices = np.arange(len(probabilities), dtype=np.uint8)[:, None, None]
    return ((probabilities == probabilities.max(axis=0)) * indices).max(axis=0)


def interpret(probabilities: np.ndarray, manifest: Manifest, size: tuple[int, int]) -> Segmentation:
    if not np.isfinite(probabilities).all():
        result = interpret(np.zeros_like(probabilities), manifest, size)
        result.distrust(NOT_FINITE)
        return result
    navigable = probabilities[manifest.navigable_ids].sum(axis=0)
    # However low the threshold, a person who is likelier than the ground blocks.
    navigable *= navigable >= probabilities[manifest.people_ids].sum(axis=0)
    navigability = (cv2.resize(navigable, size) >= manifest.threshold).view(np.uint8)
    navigability *= 255
    return _Lazy(navigability, probabilities, manifest)
