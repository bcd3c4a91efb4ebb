"""Writes a SmolLM2 of Hugging Face as GGUF. usage: to_gguf.py NAME REVISION FILE"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf  # type: ignore[import-not-found]
import ml_dtypes  # type: ignore[import-not-found]  # noqa: F401 (teaches NumPy bfloat16)
import numpy as np
from huggingface_hub import hf_hub_download  # type: ignore[import-not-found]
from safetensors.numpy import load_file  # type: ignore[import-not-found]

name, revision, out = sys.argv[1:]


def read_json(file: str) -> Any:
    return json.loads(Path(hf_hub_download(name, file, revision=revision)).read_text("utf-8"))


config, tokenizer = read_json("config.json"), read_json("tokenizer.json")
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
writer = gguf.GGUFWriter(out, "llama")
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
kinds = [
    gguf.TokenType.CONTROL if it in special else gguf.TokenType.NORMAL for it in range(len(ids))
]
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(sorted(ids, key=ids.get))
writer.add_token_types(kinds)
writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for key, weights in load_file(
    hf_hub_download(name, "model.safetensors", revision=revision)
).items():
    if count := heads.get(key.split(".")[-2]):
        # transformers rotates a head's two halves, and llama.cpp its neighbouring pairs.
        halves = weights.reshape(count, 2, -1, weights.shape[1])
        weights = halves.swapaxes(1, 2).reshape(weights.shape)
    stored = weights.astype(np.float32).astype(np.float16 if weights.ndim == 2 else np.float32)
    writer.add_tensor(names.get_name(key, try_suffixes=[".weight"]), stored)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
