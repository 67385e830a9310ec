"""ONNX Runtime, with its usage reports off."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# Read once, when the library loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

__all__ = ["Session", "on_one_core", "onnxruntime"]

onnxruntime.set_default_logger_severity(3)


def on_one_core(graph: Path | bytes, *, keep_buffers: bool = True) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = keep_buffers
    session = onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is slower than its parts
    )
    session._model_bytes = None  # a second copy of the weights, kept only to change providers
    return session


class Session:
    """Runs one text at a time on one core: there is no padding, and no text can affect another's result."""

    def __init__(self, graph: Path) -> None:
        self._session = on_one_core(graph)
        self._names = [port.name for port in self._session.get_inputs()]

    def run(self, tokens: tuple[list[int], list[int]]) -> NDArray[np.float32]:
        inputs = dict(zip(("input_ids", "type_ids"), np.array(tokens, dtype=np.int64)[:, None], strict=True))
        output: NDArray[np.float32] = self._session.run(None, {name: inputs[name] for name in self._names})[0][0]
        return output
