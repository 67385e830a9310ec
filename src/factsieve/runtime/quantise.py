"""Quantising an ONNX graph to 8 bits.

ONNX Runtime's own dynamic quantiser shares one scale across all tokens. A few tokens have huge activations,
so the rest round to almost nothing and DeBERTa's answers change. Here each token gets its own scale.
"""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from factsieve.runtime.session import on_one_core, onnxruntime

# Seven bits, because without VNNI the CPU sums pairs of products in 16 bits and eight would overflow.
_WEIGHT_LEVELS = 63
_RUNTIME_OPERATORS = "com.microsoft"
_FILE_VERSION, _OPERATOR_SET = 10, 20

Product = Callable[[np.ndarray], np.ndarray]


def fold_constants(path: Path) -> onnx.ModelProto:
    """Work out ahead whatever does not depend on the text, which leaves every weight a plain matrix."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path.with_suffix(".folded"))
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "folded.bin")
    options.add_session_config_entry("session.disable_prepacking", "1")
    onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return onnx.load(options.optimized_model_filepath, format="protobuf")


def quantise(model: onnx.ModelProto) -> None:
    """Rewrite, in place, every product of activations and a weight matrix."""
    matrices = (tensor for tensor in model.graph.initializer if len(tensor.dims) == 2)
    _rewrite(model, {tensor.name: partial(numpy_helper.to_array, tensor) for tensor in matrices})


def _rewrite(model: onnx.ModelProto, weights: Mapping[str, Callable[[], np.ndarray]]) -> None:
    graph = model.graph
    nodes: list[onnx.NodeProto] = []
    scaled: set[str] = set()
    graph.initializer.extend(
        [
            numpy_helper.from_array(np.array([-1]), "last_axis"),
            numpy_helper.from_array(np.array(1e-6, np.float32), "tiny"),
        ]
    )
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in weights or node.input[0] in weights:
            nodes.append(node)
            continue
        tokens, result = node.input[0], node.output[0]
        if tokens not in scaled:
            scaled.add(tokens)
            nodes += [
                helper.make_node("Abs", [tokens], [f"{tokens}/abs"]),
                helper.make_node("ReduceMax", [f"{tokens}/abs", "last_axis"], [f"{tokens}/max"]),
                helper.make_node("Max", [f"{tokens}/max", "tiny"], [f"{tokens}/scale"]),
                helper.make_node("Div", [tokens, f"{tokens}/scale"], [f"{tokens}/unit"]),
            ]
        matrix = weights[node.input[1]]()
        steps = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _WEIGHT_LEVELS
        graph.initializer.extend(
            [
                numpy_helper.from_array(np.round(matrix / steps).astype(np.int8), f"{result}/weights"),
                numpy_helper.from_array(steps.astype(np.float32), f"{result}/steps"),
            ]
        )
        inputs = [f"{tokens}/unit", f"{result}/weights", f"{result}/steps"]
        nodes += [
            helper.make_node("DynamicQuantizeMatMul", inputs, [f"{result}/raw"], domain=_RUNTIME_OPERATORS),
            helper.make_node("Mul", [f"{result}/raw", f"{tokens}/scale"], [result]),
        ]
    used = {name for node in nodes for name in node.input}
    for position in reversed(range(len(graph.initializer))):
        if graph.initializer[position].name not in used:
            del graph.initializer[position]
    del graph.node[:]
    graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid(_RUNTIME_OPERATORS, 1))


def product(matrix: np.ndarray) -> Product:
    """A function that multiplies rows by this matrix, at 8 bits, on one core."""
    rows, result = (helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, [None, None]) for n in ("rows", "result"))
    node = helper.make_node("MatMul", ["rows", "matrix"], ["result"])
    model = helper.make_model(
        helper.make_graph([node], "product", [rows], [result]),
        ir_version=_FILE_VERSION,
        opset_imports=[helper.make_opsetid("", _OPERATOR_SET)],
    )
    _rewrite(model, {"matrix": lambda: matrix})
    session = on_one_core(model.SerializeToString(), keep_buffers=False)
    return lambda rows: session.run(None, {"rows": rows})[0]


def save(model: onnx.ModelProto, path: Path) -> None:
    # Weights in a file of their own are mapped into memory, not parsed, so the graph opens fast.
    onnx.save(model, path, save_as_external_data=True, location="weights.bin")
