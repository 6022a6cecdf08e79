import itertools

import pytest
import torch
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode

from afrda_training.networks.gdaar import GRID, GdaarHead, Regulator, pooled
from afrda_training.networks.layers import Branch
from afrda_training.recipe import GdaarParts


def pyramid(height, width):
    return [torch.randn(2, 8, height * scale, width * scale) for scale in (2, 2, 1, 1)]


@pytest.mark.parametrize(("height", "width"), [(3, 5), (4, 1), (1, 4)])
@torch.no_grad()
def test_the_regulator_matches_its_definition(height, width):
    torch.manual_seed(0)
    regulator, (features, attended) = Regulator(16), 3 * torch.randn(2, 2, 16, height, width)
    regulator.gain.fill_(0.7)
    queries, keys = regulator.query(features), regulator.key(features)
    expected, pixels = (
        torch.zeros_like(features),
        list(itertools.product(range(height), range(width))),
    )
    for image, (row, column) in itertools.product(range(2), pixels):
        cross = [(y, x) for y, x in pixels if y == row or x == column]
        assert len(cross) == height + width - 1
        scores = [queries[image, :, row, column] @ keys[image, :, y, x] for y, x in cross]
        for weight, (y, x) in zip(torch.stack(scores).softmax(dim=0), cross, strict=True):
            expected[image, :, row, column] += 0.7 * weight * attended[image, :, y, x]
    torch.testing.assert_close(regulator(features, attended), expected)


@pytest.mark.parametrize("size", [(2, 3), (8, 8), (13, 30)])
def test_anchors_are_the_adaptive_average(size):
    maps = torch.randn(2, 3, *size)
    torch.testing.assert_close(pooled(maps), functional.adaptive_avg_pool2d(maps, GRID))


def test_no_tensor_grows_with_the_square_of_the_pixel_count():
    class Largest(TorchDispatchMode):
        elements = 0

        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            self.elements = max(self.elements, result.numel() if torch.is_tensor(result) else 0)
            return result

    head, largest = GdaarHead([8] * 4, 3, 16, GdaarParts()).eval(), []
    for side in (32, 128):
        with Largest() as watch, torch.no_grad():
            assert head(pyramid(side, side), Branch.DETAIL).shape == (2, 3, 2 * side, 2 * side)
        largest.append(watch.elements)
    assert largest[1] <= 16**1.5 * largest[0]


@pytest.mark.parametrize("switches", [*itertools.product((False, True), repeat=3)])
def test_every_part_that_is_on_learns(switches):
    torch.manual_seed(0)
    parts = GdaarParts(**dict(zip(GdaarParts.model_fields, switches, strict=True)))
    head = GdaarHead([8] * 4, 3, 32, parts)
    if head.regulator:
        head.regulator.gain.data.fill_(1)
    head(pyramid(5, 7), Branch.DETAIL).square().mean().backward()
    learning = {
        name.split(".")[0]
        for name, parameter in head.named_parameters()
        if parameter.grad is not None and parameter.grad.any()
    }
    assert tuple(name in learning for name in GdaarParts.model_fields) == switches
