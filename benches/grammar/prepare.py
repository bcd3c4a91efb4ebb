"""prepare.py TOKENIZER.json FOLDER

Writes what the peers need into FOLDER: GPT-2's vocabulary as a GGUF without tensors for
llama.cpp, and each grammar in llguidance's notation, by llguidance's own converter.
Needs the packages gguf and llguidance.
"""

import json
import sys
from pathlib import Path

import gguf  # type: ignore[import-not-found]
from llguidance.gbnf_to_lark import gbnf_to_lark  # type: ignore[import-not-found]

CASES = Path(__file__).with_name("cases.jsonl")


def write_gguf(tokenizer: Path, target: Path) -> None:
    model = json.loads(tokenizer.read_text(encoding="utf-8"))["model"]
    ids: dict[str, int] = model["vocab"]
    eos = ids["<|endoftext|>"]
    kinds = [gguf.TokenType.NORMAL] * len(ids)
    kinds[eos] = gguf.TokenType.CONTROL
    writer = gguf.GGUFWriter(target, "gpt2")
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(sorted(ids, key=ids.__getitem__))
    writer.add_token_types(kinds)
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in model["merges"]])
    writer.add_bos_token_id(eos)
    writer.add_eos_token_id(eos)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    tokenizer, folder = map(Path, sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    write_gguf(tokenizer, folder / "vocabulary.gguf")
    for case in map(json.loads, CASES.read_bytes().splitlines()):
        lark = gbnf_to_lark(case["grammar"])
        (folder / f"{case['name']}.lark").write_text(lark, encoding="utf-8")


if __name__ == "__main__":
    main()
