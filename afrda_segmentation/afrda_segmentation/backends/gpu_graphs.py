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

HEADER = '<ir_version: 10, opset_import: ["" : 18]>'
# Sums and exponentials can pass float16's largest value, 65504.
KEPT_IN_FLOAT32 = ["Exp", "LayerNormalization", "ReduceMean", "ReduceSum", "Softmax"]
SMALLEST_FLOAT16 = 5.96e-08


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


def decision_graph(
    shape: tuple[int, ...], size: tuple[int, int], manifest: Manifest
) -> onnx.ModelProto:
    """Probabilities to planes of bytes: navigability, classes, confidence and the navigable sum."""
    navigable = np.isin(manifest.class_names, manifest.navigable).astype(float).tolist()
    return onnx.parser.parse_model(f"""{HEADER}
        decision (float{list(shape)} probabilities) => (uint8[1, 4, {size[1]}, {size[0]}] result)
        <
            float[1, {len(navigable)}, 1, 1] is_navigable = {{{str(navigable)[1:-1]}}},
            float[1, 1, 1, 1] threshold = {{{manifest.threshold:.9e}}},
            float[1, 1, 1, 1] full = {{255.0}},
            int64[1] class_axis = {{1}}
        > {{
            chosen = Mul(probabilities, is_navigable)
            summed = ReduceSum(chosen, class_axis)
            {_resize("navigable", "summed", size, 1, "linear")}
            passes = GreaterOrEqual(navigable, threshold)
            passed = Cast<to = {onnx.TensorProto.FLOAT}>(passes)
            navigability = Mul(passed, full)

            likeliest = ArgMax<axis = 1>(probabilities)
            indices = Cast<to = {onnx.TensorProto.FLOAT}>(likeliest)
            {_resize("classes", "indices", size, 1, "nearest")}

            largest = ReduceMax(probabilities, class_axis)
            scaled = Mul(largest, full)
            {_resize("confidence", "scaled", size, 1, "linear")}

            sum_in_bytes = Mul(navigable, full)
            planes = Concat<axis = 1>(navigability, classes, confidence, sum_in_bytes)
            result = Cast<to = {onnx.TensorProto.UINT8}>(planes)
        }}""")
