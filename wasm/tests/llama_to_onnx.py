"""Converts a Llama from the Hugging Face hub to quantised ONNX, as transformers.js loads it.

usage: llama_to_onnx.py MODEL FOLDER REVISION

The operators are those of onnxruntime's own quantisers: in 8 bits, integer products of weights
and activations that are scaled at run time; in 4 bits, weights in blocks.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx  # type: ignore[import-not-found]
from gpt2_to_onnx import FLOAT, INT64, Graph, attention_bias
from huggingface_hub import snapshot_download  # type: ignore[import-not-found]
from safetensors.numpy import load_file  # type: ignore[import-not-found]

FILES = {8: "model_quantized.onnx", 4: "model_q4.onnx"}
BLOCK = 32


class Llama(Graph):
    """The graph of a Llama whose output layer is its embedding."""

    def __init__(self, weights: dict[str, Any], config: dict[str, Any], bits: int) -> None:
        super().__init__({name.removeprefix("model."): w for name, w in weights.items()})
        self.config, self.bits = config, bits
        self.head = config["hidden_size"] // config["num_attention_heads"]

    def real(self, value: Any) -> str:
        return self.constant(value, np.float32)

    def in_8_bits(self, layer: str) -> tuple[Any, Any]:
        """Each row as integers, and its scale."""
        rows = self.weights[f"{layer}.weight"].astype(np.float32)
        scales = np.abs(rows).max(axis=1) / 127
        return np.round(rows / scales[:, None]).astype(np.int8), scales

    def linear(self, x: str, layer: str) -> str:
        return self.linear_8(x, layer) if self.bits == 8 else self.linear_4(x, layer)

    def linear_8(self, x: str, layer: str) -> str:
        op, (rows, scales) = self.op, self.in_8_bits(layer)
        steps, scale, zero = outputs = [f"{layer}.{part}" for part in ("steps", "scale", "zero")]
        self.nodes.append(onnx.helper.make_node("DynamicQuantizeLinear", [x], outputs))
        product = op("MatMulInteger", steps, self.constant(rows.T, np.int8), zero)
        return op("Mul", op("Cast", product, to=FLOAT), op("Mul", scale, self.real(scales)))

    def linear_4(self, x: str, layer: str) -> str:
        rows = self.weights[f"{layer}.weight"].astype(np.float32)
        blocks = rows.reshape(len(rows), -1, BLOCK)
        scales = np.abs(blocks).max(axis=2) / 7
        steps = (np.round(blocks / scales[..., None]) + 8).astype(np.uint8)
        packed = self.constant(steps[..., ::2] | steps[..., 1::2] << 4, np.uint8)
        shape = {"N": rows.shape[0], "K": rows.shape[1], "bits": 4, "block_size": BLOCK}
        return self.op(
            "MatMulNBits", x, packed, self.real(scales.ravel()), domain="com.microsoft", **shape
        )

    def embed(self, ids: str) -> str:
        op, (rows, scales) = self.op, self.in_8_bits("embed_tokens")
        steps = op("Cast", op("Gather", self.constant(rows, np.int8), ids), to=FLOAT)
        return op("Mul", steps, op("Gather", self.real(scales[:, None]), ids))

    def norm(self, x: str, layer: str) -> str:
        op = self.op
        mean = op("ReduceMean", op("Mul", x, x), self.constant([-1]))
        root = op("Sqrt", op("Add", mean, self.real(self.config["rms_norm_eps"])))
        return op("Mul", op("Div", x, root), self.weight(f"{layer}.weight"))

    def turns(self, positions: str) -> tuple[str, str]:
        """The cosines of the rotary embedding, and its sines, negated in the first half."""
        op, half = self.op, self.head // 2
        rates = np.tile(float(self.config["rope_theta"]) ** (-np.arange(half) / half), 2)
        # From a table, so that a position past the context fails, as it does in GPT-2.
        angles = np.outer(np.arange(self.config["max_position_embeddings"]), rates)
        places = op("Unsqueeze", positions, self.constant([1]))
        cosines, sines = np.cos(angles), np.sin(angles) * np.repeat([-1, 1], half)
        return op("Gather", self.real(cosines), places), op("Gather", self.real(sines), places)

    def attention(self, x: str, layer: int, bias: str, turns: tuple[str, str]) -> str:
        op, const, head = self.op, self.constant, self.head
        heads, shared = self.config["num_attention_heads"], self.config["num_key_value_heads"]

        def project(part: str) -> str:
            flat = self.linear(x, f"layers.{layer}.self_attn.{part}_proj")
            return op("Transpose", op("Reshape", flat, const([0, 0, -1, head])), perm=[0, 2, 1, 3])

        def turned(part: str) -> str:
            swapped = op("Gather", part, const(np.roll(np.arange(head), head // 2)), axis=3)
            return op("Add", op("Mul", part, turns[0]), op("Mul", swapped, turns[1]))

        def cached(kind: str, new: str) -> str:
            shape: list[int | str] = ["batch_size", shared, "past_sequence_length", head]
            past = self.input(f"past_key_values.{layer}.{kind}", FLOAT, shape)
            name = self.output(f"present.{layer}.{kind}", ["batch_size", shared, "total", head])
            whole = op("Concat", past, new, axis=2, name=name)
            return op("Gather", whole, const(np.arange(heads) // (heads // shared)), axis=1)

        keys, values = cached("key", turned(project("k"))), cached("value", project("v"))
        scores = op("MatMul", turned(project("q")), op("Transpose", keys, perm=[0, 1, 3, 2]))
        shares = op("Softmax", op("Add", op("Mul", scores, self.real(head**-0.5)), bias), axis=-1)
        mixed = op("Transpose", op("MatMul", shares, values), perm=[0, 2, 1, 3])
        flat = op("Reshape", mixed, const([0, 0, -1]))
        return self.linear(flat, f"layers.{layer}.self_attn.o_proj")

    def feed_forward(self, x: str, layer: str) -> str:
        gate = self.linear(x, f"{layer}.gate_proj")
        gate = self.op("Mul", gate, self.op("Sigmoid", gate))
        hidden = self.op("Mul", gate, self.linear(x, f"{layer}.up_proj"))
        return self.linear(hidden, f"{layer}.down_proj")

    def build(self) -> Any:
        ids = self.input("input_ids", INT64, ["batch_size", "new"])
        mask = self.input("attention_mask", INT64, ["batch_size", "total"])
        turns = self.turns(self.input("position_ids", INT64, ["batch_size", "new"]))
        logits = self.output("logits", ["batch_size", "new", self.config["vocab_size"]])

        x, bias = self.embed(ids), attention_bias(self, ids, mask)
        for layer in range(self.config["num_hidden_layers"]):
            normed = self.norm(x, f"layers.{layer}.input_layernorm")
            x = self.op("Add", x, self.attention(normed, layer, bias, turns))
            normed = self.norm(x, f"layers.{layer}.post_attention_layernorm")
            x = self.op("Add", x, self.feed_forward(normed, f"layers.{layer}.mlp"))
        self.op("Identity", self.linear(self.norm(x, "norm"), "embed_tokens"), name=logits)

        make = onnx.helper
        whole = make.make_graph(self.nodes, "llama", self.inputs, self.outputs, self.constants)
        opsets = [make.make_opsetid("", 20), make.make_opsetid("com.microsoft", 1)]
        return make.make_model(whole, opset_imports=opsets, ir_version=9)


def write_weights(weights: dict[str, Any], config: dict[str, Any], folder: Path) -> None:
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    for bits, file in FILES.items():
        onnx.save(Llama(weights, config, bits).build(), folder / "onnx" / file)


def main(model: str, folder: Path, revision: str) -> None:
    files = ["*config.json", "tokenizer.json", "model.safetensors"]
    source = Path(snapshot_download(model, revision=revision, allow_patterns=files))
    config = json.loads((source / "config.json").read_text())
    write_weights(load_file(source / "model.safetensors"), config, folder)
    for file in source.glob("*.json"):
        shutil.copyfile(file, folder / file.name)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
