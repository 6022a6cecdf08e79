"""ONNX Runtime in the place of a GPU."""

import onnx
import onnxruntime

RTX_2060, RTX_4090 = 75, 89


def runner(model, **further_inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    first = model.graph.input[0].name
    return lambda values: session.run(None, {first: values[None], **further_inputs})[0][0]


def rounding_everywhere(model):
    """ONNX Runtime computes float16 in float32, and rounds only where a tensor must be stored."""
    model = onnx.ModelProto.FromString(model.SerializeToString())
    nodes = []
    for node in model.graph.node:
        name, node.output[0] = node.output[0], f"{node.output[0]}/0"
        nodes.append(node)
        nodes.append(onnx.helper.make_node("Identity", [f"{name}/0"], [f"{name}/1"]))
        nodes.append(onnx.helper.make_node("Identity", [f"{name}/1"], [name]))
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    return model
