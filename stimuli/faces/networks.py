"""MTCNN's three networks (Zhang et al. 2016), built as ONNX from the `mtcnn` package's weights."""

import io
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import lz4.frame
import numpy as np

# For each convolution, the window of the pooling that follows it, and its padding below and to the right.
# That is spelt out because OpenCV 5.0 puts ONNX's automatic padding elsewhere, which moves the eyes.
POOLING = {
    "pnet": [(2, 1), None, None],
    "rnet": [(3, 1), (3, 0), None],
    "onet": [(3, 1), (3, 0), (2, 1), None],
}
_loading = threading.Lock()

Network = Callable[[np.ndarray], Sequence[np.ndarray]]


def run_network(name: str, images: np.ndarray) -> list[np.ndarray]:
    """Take RGB images of 0-255. Give box corrections, then landmarks (onet only), then face scores."""
    with _loading:
        network = _load(name)
    scaled = np.subtract(images.transpose(0, 3, 1, 2), 127.5, dtype=np.float32, order="C")
    scaled /= 128
    *outputs, classes = network(scaled)
    return [*outputs, classes[:, 1]]


@cache
def _load(name: str) -> Network:
    load = _load_in_onnxruntime if find_spec("onnxruntime") else _load_in_opencv
    return load(*_build(name))


def _load_in_onnxruntime(model: bytes, outputs: list[str]) -> Network:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return lambda images: session.run(outputs, {"images": images})


def _load_in_opencv(model: bytes, outputs: list[str]) -> Network:
    """The same results at half the speed, where onnxruntime has no wheel: Intel Macs from Python 3.14."""
    network, in_use = cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8)), threading.Lock()

    def run(images: np.ndarray) -> Sequence[np.ndarray]:
        with in_use:
            network.setInput(images)
            return [output.copy() for output in network.forward(outputs)]

    return run


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operation: str, *sources: str | np.ndarray, **attributes: Any) -> str:
        """Each source is another node's name, or a constant."""
        from onnx import helper, numpy_helper  # It takes 0.5 s to load, which only a search should pay.

        name, inputs = f"node{len(self.nodes)}", []
        for number, source in enumerate(sources):
            if isinstance(source, np.ndarray):
                self.constants.append(numpy_helper.from_array(source, f"{name}_{number}"))
            inputs.append(source if isinstance(source, str) else f"{name}_{number}")
        self.nodes.append(helper.make_node(operation, inputs, [name], **attributes))
        return name

    def add_layer(self, source: str, kernel: np.ndarray, bias: np.ndarray) -> str:
        if kernel.ndim == 4:
            return self.add("Conv", source, kernel.transpose(3, 2, 0, 1), bias)
        return self.add("Gemm", source, kernel, bias)

    def add_prelu(self, source: str, slopes: np.ndarray) -> str:
        """onnxruntime's own PRelu goes value by value, and would take most of a network's time."""
        positive = self.add("Relu", source)
        negative = self.add("Sub", source, positive)
        return self.add("Add", positive, self.add("Mul", negative, slopes))

    def serialise(self, outputs: list[str], output_rank: int) -> bytes:
        from onnx import TensorProto, helper

        def declare(name: str, sides: Sequence[int | None]) -> Any:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, sides)

        images = declare("images", [None, 3, None, None])
        results = [declare(name, [None] * output_rank) for name in outputs]
        graph = helper.make_graph(self.nodes, "mtcnn", [images], results, self.constants)
        return helper.make_model(
            graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]
        ).SerializeToString()


def _build(name: str) -> tuple[bytes, list[str]]:
    """The model, and the names of its outputs."""
    weights, graph, last = _read_weights(name), _Graph(), "images"
    for pooling in POOLING[name]:
        last = graph.add_layer(last, next(weights), next(weights))
        last = graph.add_prelu(last, next(weights).reshape(-1, 1, 1))
        if pooling:
            window, padding = pooling
            pads = [0, 0, padding, padding]
            last = graph.add("MaxPool", last, kernel_shape=[window, window], strides=[2, 2], pads=pads)
    if name != "pnet":
        last = graph.add("Flatten", graph.add("Transpose", last, perm=[0, 3, 2, 1]))
        last = graph.add_prelu(graph.add_layer(last, next(weights), next(weights)), next(weights))
    heads = [graph.add_layer(last, kernel, next(weights)) for kernel in weights]
    heads[-1] = graph.add("Softmax", heads[-1], axis=1)
    return graph.serialise(heads, output_rank=4 if name == "pnet" else 2), heads


def _read_weights(name: str) -> Iterator[np.ndarray]:
    import joblib

    # Importing the package would import TensorFlow.
    path = Path(str(distribution("mtcnn").locate_file(f"mtcnn/assets/weights/{name}.lz4")))
    # If joblib unpacks it, Python 3.13 prints an error as the file is closed.
    return iter(joblib.load(io.BytesIO(lz4.frame.decompress(path.read_bytes()))))
