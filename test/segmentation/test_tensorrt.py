"""Everything about TensorRT that needs no card, and one test that does."""

import importlib.util
import shutil
from types import SimpleNamespace

import cv2
import numpy as np
import onnx
import pytest

from afrda_segmentation import BackendError, InputError, Segmenter
from afrda_segmentation.backends import cuda, gpu_graphs
from afrda_segmentation.backends.engines import EngineBuilder, cache_folder, cached_engine
from afrda_segmentation.images import read_rgb, resize_for_network
from afrda_segmentation.model_folder import GRAPH_FILE, SHIPPED_MODEL, read_self_check
from afrda_segmentation.segmentation import interpret
from afrda_training.datasets.ycor import open_split
from support.gpu import RTX_2060, RTX_4090, rounding_everywhere, runner

HAS_CARD = shutil.which("nvidia-smi") is not None
SIZES = [(640, 480), (1920, 1080), (333, 77)]


@pytest.fixture(scope="module")
def network():
    return gpu_graphs.network_graph(SHIPPED_MODEL / GRAPH_FILE)


@pytest.fixture(scope="module")
def builder():
    if not importlib.util.find_spec("tensorrt_rtx"):
        pytest.skip("tensorrt-rtx is not installed")
    return EngineBuilder(RTX_2060, "tensorrt_rtx")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AFRDA_HOME", str(tmp_path))


def test_the_graph_is_float16_but_for_what_overflows(network):
    onnx.checker.check_model(network, full_check=True)
    graph = onnx.shape_inference.infer_shapes(network).graph
    types = {value.name: value.type.tensor_type.elem_type for value in graph.value_info}

    def types_of(operation):
        return {types[node.output[0]] for node in graph.node if node.op_type == operation}

    # Turing has no float32 matrix multiplication under tensorrt-rtx.
    assert types_of("Conv") == types_of("MatMul") == {onnx.TensorProto.FLOAT16}
    assert types_of("Exp") == types_of("ReduceMean") == {onnx.TensorProto.FLOAT}


def test_float16_passes_the_self_check_and_agrees_on_real_frames(network, segmenter, ycor):
    from afrda_segmentation.backends.tensorrt import TensorRtBackend

    half, manifest = runner(rounding_everywhere(network)), segmenter.manifest
    sample, expected = read_self_check(SHIPPED_MODEL, manifest)
    assert (
        1e-3 < np.abs(half(sample.astype(np.float32)) - expected).max() < TensorRtBackend.tolerance
    )
    for image, _ in open_split(ycor, "train").pairs[::100]:
        rgb = read_rgb(image)
        resized = resize_for_network(rgb, manifest.input_width, manifest.input_height)
        result = interpret(half(resized.astype(np.float32)), manifest, rgb.shape[1::-1])
        assert (result.navigability == segmenter.segment(rgb).navigability).mean() > 0.998


@pytest.mark.parametrize("size", SIZES)
def test_resizing_and_deciding_in_a_graph_match_the_cpu(segmenter, ycor, size):
    manifest, rgb = segmenter.manifest, cv2.resize(open_split(ycor, "train")[0][0], size)
    resized = resize_for_network(rgb, manifest.input_width, manifest.input_height)
    np.testing.assert_allclose(
        runner(gpu_graphs.input_graph(size, manifest))(rgb), resized, atol=1.5
    )
    probabilities = segmenter.backend.probabilities(resized)
    graph = gpu_graphs.decision_graph((1, *probabilities.shape), size, manifest)
    decide = runner(graph, **gpu_graphs.choices(manifest))
    result, expected = (
        gpu_graphs.decided(decide(probabilities)),
        interpret(probabilities, manifest, size),
    )
    assert 0.1 < (result.navigability == 255).mean() < 0.9
    assert (result.navigability == expected.navigability).mean() > 0.9999
    assert (result.classes == expected.classes).mean() > 0.995
    np.testing.assert_allclose(result.confidence, expected.confidence, atol=0.005)


@pytest.mark.parametrize("capability", [RTX_2060, RTX_4090])
def test_real_engines_are_built_from_the_shipped_model(builder, network, segmenter, capability):
    builder, manifest = EngineBuilder(capability, "tensorrt_rtx"), segmenter.manifest
    assert len(builder.build(network.SerializeToString())) > 4e6
    shape = (1, len(manifest.classes), manifest.input_height // 2, manifest.input_width // 2)
    for model in (
        gpu_graphs.input_graph(SIZES[1], manifest),
        gpu_graphs.decision_graph(shape, SIZES[1], manifest),
    ):
        assert builder.build(model.SerializeToString())


def test_other_navigable_classes_need_no_other_engine(segmenter):
    manifest = segmenter.manifest
    changed, shape = manifest.with_navigable(["grass"]), (1, len(manifest.classes), 8, 8)
    graphs = [gpu_graphs.decision_graph(shape, (8, 8), one) for one in (manifest, changed)]
    assert graphs[0] == graphs[1]
    trail = np.zeros(shape[1:], np.float32)
    trail[manifest.class_names.index("smooth_trail")] = 1
    for one, navigable in ((manifest, 255), (changed, 0)):
        planes = runner(graphs[0], **gpu_graphs.choices(one))(trail)
        assert (gpu_graphs.decided(planes).navigability == navigable).all()


@pytest.mark.parametrize(
    "refused", [None, "cuStreamBeginCapture", "cuStreamEndCapture", "cuGraphInstantiate"]
)
def test_engines_run_directly_where_capture_is_refused(monkeypatch, refused):
    calls, status = [], cuda.driver.CUresult

    def mock_driver(name):
        def function(*_):
            calls.append(name)
            return status.CUDA_ERROR_NOT_SUPPORTED if name == refused else status.CUDA_SUCCESS, 1

        monkeypatch.setattr(cuda.driver, name, function)

    for name in ("StreamBeginCapture", "StreamEndCapture", "GraphInstantiate", "GraphLaunch"):
        mock_driver(f"cu{name}")
    for name in ("cuGraphDestroy", "cuGraphExecDestroy"):
        mock_driver(name)
    gpu = SimpleNamespace(stream=0, wait=lambda: calls.append("wait"))
    replay = cuda.Replay(gpu, lambda: calls.append("engines"))
    calls.clear()
    replay.run()
    assert calls == ["engines" if refused else "cuGraphLaunch", "wait"]


def test_what_cannot_be_built_is_named(builder, network):
    with pytest.raises(BackendError, match="cannot read the graph"):
        builder.build(b"not a graph")
    with pytest.raises(BackendError, match="no support for SM 61"):
        EngineBuilder(61, "tensorrt_rtx").build(network.SerializeToString())


def test_the_cache_rebuilds_only_what_is_damaged_foreign_or_refused(
    builder, segmenter, monkeypatch
):
    graph = gpu_graphs.input_graph((64, 48), segmenter.manifest).SerializeToString()
    builds, build = [], builder.build
    monkeypatch.setattr(builder, "build", lambda graph: builds.append(build(graph)) or builds[-1])

    def count_after(gpu="RTX 2060", load=lambda plan: plan):
        assert cached_engine(graph, gpu, builder, load) in builds
        return len(builds)

    assert (count_after(), count_after()) == (1, 1)
    (entry,) = cache_folder().iterdir()
    entry.write_bytes(entry.read_bytes()[:-1])
    assert (count_after(), count_after(), count_after("RTX 2070")) == (2, 2, 3)
    (other,) = set(cache_folder().iterdir()) - {entry}
    shutil.copyfile(other, entry)
    assert count_after() == 4
    assert count_after(load=lambda plan: plan if len(builds) > 4 else None) == 5


@pytest.mark.skipif(HAS_CARD, reason="this machine has an NVIDIA card")
def test_without_a_card_the_default_says_why_and_asking_by_name_fails(segmenter):
    assert segmenter.backend.name == "onnxruntime"
    assert segmenter.backend_reason.startswith("TensorRT cannot run: CUDA is unavailable")
    with pytest.raises(BackendError, match="CUDA is unavailable"):
        Segmenter(backend="tensorrt")
    with pytest.raises(InputError, match="choose one of"):
        Segmenter(backend="cuda")


@pytest.mark.skipif(not HAS_CARD, reason="running an engine needs an NVIDIA card")
def test_an_engine_segments_as_the_cpu_does(ycor):
    gpu, cpu = Segmenter(backend="tensorrt"), Segmenter(backend="onnxruntime")
    frames = open_split(ycor, "train")
    for index, size in enumerate([SIZES[0], *SIZES]):
        rgb = cv2.resize(frames[100 * index][0], size)
        assert (gpu.segment(rgb).navigability == cpu.segment(rgb).navigability).mean() > 0.99
    for one in (gpu, cpu):
        one.set_navigable(["grass"])
    assert (gpu.segment(rgb).navigability == cpu.segment(rgb).navigability).mean() > 0.99
