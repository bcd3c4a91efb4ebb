"""Writes an instruct model with random weights, so small that a page loads it at once.

usage: toy_llama.py FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from llama_to_onnx import write_weights

WIDTH, LAYERS = 64, 2
SPECIAL = ["<|im_start|>", "<|im_end|>"]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
CONFIG: dict[str, Any] = {
    "model_type": "llama",
    "hidden_size": WIDTH,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 200,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10000,
    "vocab_size": 256 + len(SPECIAL),
}


def tokenizer() -> dict[str, Any]:
    """Byte-level BPE without merges, in which a byte's id is its value."""
    shown = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in shown]
    vocab = {chr(byte): byte for byte in shown} | {chr(256 + n): b for n, b in enumerate(hidden)}
    added = [{"id": 256 + n, "content": name, "special": True} for n, name in enumerate(SPECIAL)]
    byte_level = {"type": "ByteLevel", "add_prefix_space": False}
    return {
        "model": {"type": "BPE", "vocab": vocab, "merges": []},
        "added_tokens": added,
        "normalizer": None,
        "pre_tokenizer": byte_level,
        "post_processor": None,
        "decoder": byte_level,
    }


def weights() -> dict[str, Any]:
    random = np.random.default_rng(1)
    shapes = {f"self_attn.{part}_proj": (WIDTH, WIDTH) for part in "qo"}
    shapes |= {f"self_attn.{part}_proj": (WIDTH // 2, WIDTH) for part in "kv"}
    shapes |= {f"mlp.{part}_proj": (WIDTH, WIDTH) for part in ("gate", "up", "down")}
    made: dict[str, Any] = {"norm": np.ones(WIDTH)}
    made["embed_tokens"] = random.normal(0, 0.2, (CONFIG["vocab_size"], WIDTH))
    for layer in range(LAYERS):
        for name, shape in shapes.items():
            made[f"layers.{layer}.{name}"] = random.normal(0, 0.2, shape)
        for name in ("input_layernorm", "post_attention_layernorm"):
            made[f"layers.{layer}.{name}"] = np.ones(WIDTH)
    return {f"{name}.weight": values for name, values in made.items()}


def main(folder: Path) -> None:
    write_weights(weights(), CONFIG, folder)
    about = {"tokenizer_class": "GPT2Tokenizer", "eos_token": SPECIAL[1], "chat_template": TEMPLATE}
    for name, value in {
        "config": CONFIG,
        "tokenizer": tokenizer(),
        "tokenizer_config": about,
    }.items():
        (folder / f"{name}.json").write_text(json.dumps(value))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
