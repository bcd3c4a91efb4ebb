"""Converts a GPT-2 from the Hugging Face hub to ONNX, as transformers.js loads it.

usage: gpt2_to_onnx.py MODEL FOLDER REVISION

The graph is written out here, with its key-value cache, so that PyTorch is not needed.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx  # type: ignore[import-not-found]
from huggingface_hub import snapshot_download  # type: ignore[import-not-found]
from safetensors.numpy import load_file  # type: ignore[import-not-found]

FLOAT, INT64, BOOL = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64, onnx.TensorProto.BOOL


class Graph:
    """An ONNX graph in the making. Values are known by their names."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self.weights = {name.removeprefix("transformer."): w for name, w in weights.items()}
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.inputs: list[Any] = []
        self.outputs: list[Any] = []

    def constant(self, value: Any, dtype: Any = np.int64) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name], np.float32)

    def op(self, kind: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or f"value{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(kind, inputs, [name], **attributes))
        return name

    def input(self, name: str, kind: int, shape: list[int | str]) -> str:
        self.inputs.append(onnx.helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, shape: list[int | str]) -> str:
        self.outputs.append(onnx.helper.make_tensor_value_info(name, FLOAT, shape))
        return name

    def norm(self, x: str, layer: str) -> str:
        scale, bias = self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")
        return self.op("LayerNormalization", x, scale, bias, epsilon=1e-5)

    def linear(self, x: str, layer: str) -> str:
        product = self.op("MatMul", x, self.weight(f"{layer}.weight"))
        return self.op("Add", product, self.weight(f"{layer}.bias"))


def attention_bias(graph: Graph, ids: str, mask: str) -> str:
    """0 where a position may look, and very low at later positions and at padding."""
    op, const = graph.op, graph.constant
    new, total = (op("Gather", op("Shape", name), const(1)) for name in (ids, mask))
    queries = op("Unsqueeze", op("Range", op("Sub", total, new), total, const(1)), const([1]))
    causal = op("GreaterOrEqual", queries, op("Range", const(0), total, const(1)))
    present = op("Unsqueeze", op("Cast", mask, to=BOOL), const([1, 2]))
    return op("Where", op("And", causal, present), const(0, np.float32), const(-1e9, np.float32))


def attention(graph: Graph, x: str, bias: str, layer: int, heads: int, width: int) -> str:
    op, const, head = graph.op, graph.constant, width // heads
    joined = graph.linear(x, f"h.{layer}.attn.c_attn")

    def part(index: int) -> str:
        cut = op("Slice", joined, const([index * width]), const([(index + 1) * width]), const([2]))
        return op("Transpose", op("Reshape", cut, const([0, 0, heads, head])), perm=[0, 2, 1, 3])

    def cached(kind: str, new: str) -> str:
        shape: list[int | str] = ["batch_size", heads, "past_sequence_length", head]
        past = graph.input(f"past_key_values.{layer}.{kind}", FLOAT, shape)
        name = graph.output(f"present.{layer}.{kind}", ["batch_size", heads, "total", head])
        return op("Concat", past, new, axis=2, name=name)

    keys, values = cached("key", part(1)), cached("value", part(2))
    scores = op("MatMul", part(0), op("Transpose", keys, perm=[0, 1, 3, 2]))
    scores = op("Add", op("Mul", scores, const(head**-0.5, np.float32)), bias)
    mixed = op("Transpose", op("MatMul", op("Softmax", scores, axis=-1), values), perm=[0, 2, 1, 3])
    return graph.linear(op("Reshape", mixed, const([0, 0, width])), f"h.{layer}.attn.c_proj")


def build(graph: Graph, config: dict[str, int]) -> Any:
    op = graph.op
    ids = graph.input("input_ids", INT64, ["batch_size", "new"])
    mask = graph.input("attention_mask", INT64, ["batch_size", "total"])
    positions = graph.input("position_ids", INT64, ["batch_size", "new"])
    logits = graph.output("logits", ["batch_size", "new", config["vocab_size"]])

    embedding, bias = graph.weight("wte.weight"), attention_bias(graph, ids, mask)
    x = op("Add", op("Gather", embedding, ids), op("Gather", graph.weight("wpe.weight"), positions))
    for layer in range(config["n_layer"]):
        normed = graph.norm(x, f"h.{layer}.ln_1")
        x = op("Add", x, attention(graph, normed, bias, layer, config["n_head"], config["n_embd"]))
        hidden = graph.linear(graph.norm(x, f"h.{layer}.ln_2"), f"h.{layer}.mlp.c_fc")
        hidden = op("Gelu", hidden, approximate="tanh")
        x = op("Add", x, graph.linear(hidden, f"h.{layer}.mlp.c_proj"))
    op("MatMul", graph.norm(x, "ln_f"), op("Transpose", embedding), name=logits)

    whole = onnx.helper.make_graph(
        graph.nodes, "gpt2", graph.inputs, graph.outputs, graph.constants
    )
    opset = onnx.helper.make_opsetid("", 20)
    return onnx.helper.make_model(whole, opset_imports=[opset], ir_version=9)


def main(model: str, folder: Path, revision: str) -> None:
    files = ["*.json", "model.safetensors"]
    source = Path(snapshot_download(model, revision=revision, allow_patterns=files))
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    for file in source.glob("*.json"):
        shutil.copyfile(file, folder / file.name)
    config = json.loads((source / "config.json").read_text())
    graph = Graph(load_file(source / "model.safetensors"))
    onnx.save(build(graph, config), folder / "onnx/model.onnx")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
