"""Detectors small enough to work out by hand, and sets with real clips behind them."""

import numpy as np
import onnx
from django.core.files.storage import storages
from onnx import TensorProto, helper, numpy_helper

from tests.support.studies import add_stimulus


def write_network(path, weights=(1, 0, 0), bias=0, shape=("N", 3, 32, 32)):
    """Its logit is the weighted sum of the three channels' means, plus the bias."""
    weights = np.array(weights, np.float32).reshape(3, -1)
    nodes = [
        helper.make_node("ReduceMean", ["faces"], ["means"], axes=range(2, len(shape)), keepdims=0),
        helper.make_node("Gemm", ["means", "weights", "bias"], ["logit"]),
    ]
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("faces", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("logit", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(weights, "weights"), numpy_helper.from_array(np.float32([bias]), "bias")],
    )
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path)


def write_detector(folder, recipe="face-max", **network):
    folder.mkdir(parents=True, exist_ok=True)
    settings = f'recipe = "{recipe}"\nsize = 32\nmean = [0.5, 0.4, 0.3]\nstd = [0.25, 0.5, 1]\n'
    (folder / "detector.toml").write_text(settings)
    write_network(folder / "network.onnx", **network)
    return folder


def add_clip(stimulus_set, name, is_fake, path, **fields):
    """A stimulus whose only rendition, the untouched one, is the given file."""
    fields = {"source_sha256": f"hash-of-{name}", **fields}
    stimulus = add_stimulus(stimulus_set, name, is_fake, ["none"], **fields)
    with path.open("rb") as content:
        storages["videos"].save(stimulus.renditions.get().file_name, content)
    return stimulus
