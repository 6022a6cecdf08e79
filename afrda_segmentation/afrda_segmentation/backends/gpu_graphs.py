"""The three ONNX graphs that a GPU runs in a row: frame to input, the network, and the decision.

They are apart so that the network is built and self-checked once, whatever the camera's size.
"""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

from afrda_segmentation.images import resizing_steps
from afrda_segmentation.model_folder import Manifest
from afrda_segmentation.segmentation import NOT_FINITE, Segmentation

HEADER = '<ir_version: 10, opset_import: ["" : 18]>'
# Sums and exponentials can pass float16's largest value, 65504.
KEPT_IN_FLOAT32 = ["Exp", "LayerNormalization", "ReduceMean", "ReduceSum", "Softmax"]
SMALLEST_FLOAT16 = 5.96e-08
PLANES = 5


def network_graph(path: Path) -> onnx.ModelProto:
    """The model folder's graph in float16, taking and giving float32."""
    with tempfile.TemporaryDirectory() as scratch:
        # This folds batch norms, whose variances float16 cannot hold, into the convolutions.
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = f"{scratch}/folded.onnx"
        onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        model = onnx.load(options.optimized_model_filepath)
    model.graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    del model.graph.value_info[:]
    model = convert_float_to_float16(
        model, SMALLEST_FLOAT16, keep_io_types=True, op_block_list=KEPT_IN_FLOAT32
    )
    OnnxModel.graph_topological_sort(model.graph, is_deterministic=True)
    return model


def _resize(result: str, source: str, size: tuple[int, int], planes: int, mode: str) -> str:
    return f"""
        {result}_size = Constant<value_ints = [1, {planes}, {size[1]}, {size[0]}]>()
        {result} = Resize<mode = "{mode}", nearest_mode = "round_prefer_ceil">(
            {source}, , , {result}_size)"""


def input_graph(size: tuple[int, int], manifest: Manifest) -> onnx.ModelProto:
    """Bytes of a frame to the network's input, resized as on the CPU."""
    width, height = manifest.input_width, manifest.input_height
    steps = resizing_steps(size, (width, height))
    resizes = "".join(
        _resize(f"step{index + 1}", f"step{index}", step, 3, "linear")
        for index, step in enumerate(steps)
    )
    return onnx.parser.parse_model(f"""{HEADER}
        input (uint8[1, {size[1]}, {size[0]}, 3] frame) => (float[1, {height}, {width}, 3] rgb) {{
            values = Cast<to = {onnx.TensorProto.FLOAT}>(frame)
            step0 = Transpose<perm = [0, 3, 1, 2]>(values)
            {resizes}
            rgb = Transpose<perm = [0, 2, 3, 1]>(step{len(steps)})
        }}""")


def _per_class(name: str, values: np.ndarray) -> str:
    return f"float[1, {len(values)}, 1, 1] {name} = {{{str(values.astype(float).tolist())[1:-1]}}}"


def choices(manifest: Manifest) -> dict[str, np.ndarray]:
    """The decision's inputs that can change in a drive, so that no engine depends on them."""
    is_navigable, costs = np.zeros((2, 1, len(manifest.classes), 1, 1), np.float32)
    is_navigable[0, manifest.navigable_ids] = 1
    costs[0, manifest.navigable_ids, 0, 0] = manifest.navigable_costs
    return {"is_navigable": is_navigable, "costs": costs}


def decision_graph(
    shape: tuple[int, ...], size: tuple[int, int], manifest: Manifest
) -> onnx.ModelProto:
    """Probabilities and `choices` to a result's five images in bytes, decided as on the CPU.

    One probability that is not finite zeroes them all, so a confidence of zero tells of it.
    """
    names, to_float = manifest.class_names, f"Cast<to = {onnx.TensorProto.FLOAT}>"
    chosen = ", ".join(f"float{list(one.shape)} {name}" for name, one in choices(manifest).items())
    return onnx.parser.parse_model(f"""{HEADER}
        decision (float{list(shape)} raw, {chosen})
            => (uint8[1, {PLANES}, {size[1]}, {size[0]}] result)
        <
            {_per_class("is_person", np.isin(names, manifest.people))},
            {_per_class("class_ids", np.arange(len(names)))},
            float[1, 1, 1, 1] threshold = {{{manifest.threshold:.9e}}},
            float[1, 1, 1, 1] zero = {{0.0}},
            float[1, 1, 1, 1] full = {{255.0}},
            float[1, 1, 1, 1] huge = {{1.0e30}},
            int64[1] class_axis = {{1}},
            int64[3] image_axes = {{1, 2, 3}}
        > {{
            magnitudes = Abs(raw)
            total = ReduceSum(magnitudes, image_axes)
            finite = Less(total, huge)
            probabilities = Where(finite, raw, zero)

            grounds = Mul(probabilities, is_navigable)
            ground = ReduceSum(grounds, class_axis)
            persons = Mul(probabilities, is_person)
            person = ReduceSum(persons, class_axis)
            outweighed = Less(ground, person)
            summed = Where(outweighed, zero, ground)
            {_resize("navigable", "summed", size, 1, "linear")}
            blocked = Less(navigable, threshold)
            navigability = Where(blocked, zero, full)

            likeliest = ArgMax<axis = 1>(probabilities)
            indices = {to_float}(likeliest)
            {_resize("classes", "indices", size, 1, "nearest")}

            largest = ReduceMax(probabilities, class_axis)
            scaled = Mul(largest, full)
            {_resize("confidence", "scaled", size, 1, "linear")}

            likeliest_ground = ArgMax<axis = 1>(grounds)
            ground_indices = {to_float}(likeliest_ground)
            {_looked_up("ground_cost", "costs", "ground_indices", size)}
            cost = Where(blocked, full, ground_cost)

            {_looked_up("on_person", "is_person", "indices", size)}
            marked = Mul(on_person, full)
            people = Where(blocked, marked, zero)

            planes = Concat<axis = 1>(navigability, classes, confidence, cost, people)
            result = Cast<to = {onnx.TensorProto.UINT8}>(planes)
        }}""")


def _looked_up(result: str, table: str, indices: str, size: tuple[int, int]) -> str:
    return f"""
        {result}_hot = Equal({indices}, class_ids)
        {result}_terms = Where({result}_hot, {table}, zero)
        {result}_cells = ReduceSum({result}_terms, class_axis)
        {_resize(result, f"{result}_cells", size, 1, "nearest")}"""


def decided(planes: np.ndarray) -> Segmentation:
    """The result that the decision graph's planes stand for."""
    navigability, classes, confidence, cost, people = planes
    result = Segmentation(navigability, classes, confidence / np.float32(255), cost, people)
    if not confidence.any():
        result.distrust(NOT_FINITE)
    return result
