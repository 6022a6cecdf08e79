"""The shipped head, completed with the hub's DINOv2, and as a GPU would run it."""

import numpy as np
import pytest

from afrda_segmentation import Segmenter
from afrda_segmentation.backends import gpu_graphs
from afrda_segmentation.backends.engines import EngineBuilder
from afrda_segmentation.backends.tensorrt import TensorRtBackend
from afrda_segmentation.images import read_rgb, resize_for_network
from afrda_segmentation.model_folder import GRAPH_FILE, read_self_check
from afrda_segmentation.segmentation import interpret
from afrda_training.datasets.ycor import open_split
from support.gpu import RTX_2060, rounding_everywhere, runner


@pytest.fixture(scope="module")
def large(dinov2, afrda, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large") / "model"
    afrda("export", "forest-large", "--out", folder, "--encoder-weights", dinov2)
    return Segmenter(folder, "onnxruntime")


@pytest.fixture(scope="module")
def network(large):
    return gpu_graphs.network_graph(large.folder / GRAPH_FILE)


@pytest.fixture(scope="module")
def half(network):
    run = runner(rounding_everywhere(network))
    return lambda rgb: run(rgb.astype(np.float32))


def test_one_parameter_file_serves_whichever_model_is_chosen(large, segmenter):
    assert large.manifest.class_names == segmenter.manifest.class_names
    assert large.manifest.navigable == segmenter.manifest.navigable


def test_its_engine_is_built(network):
    pytest.importorskip("tensorrt_rtx")
    assert len(EngineBuilder(RTX_2060, "tensorrt_rtx").build(network.SerializeToString())) > 4e7


def test_float16_passes_the_self_check(large, half):
    sample, expected = read_self_check(large.folder, large.manifest)
    assert np.abs(half(sample) - expected).max() < TensorRtBackend.tolerance


def test_float16_agrees_with_float32_on_real_frames(large, half, ycor):
    manifest = large.manifest
    for image, _ in open_split(ycor, "train").pairs[::400]:
        rgb = resize_for_network(read_rgb(image), manifest.input_width, manifest.input_height)
        rounded, exact = half(rgb), large.backend.probabilities(rgb)
        assert 0 < np.abs(rounded - exact).mean() < 1e-3
        ours, theirs = (interpret(one, manifest, (640, 480)) for one in (rounded, exact))
        assert 0.1 < (theirs.navigability > 0).mean() < 0.9
        assert (ours.navigability == theirs.navigability).mean() > 0.995
