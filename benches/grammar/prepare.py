"""prepare.py CASES.jsonl VOCABULARY.json FOLDER

Writes what the peers need into FOLDER: GPT-2's vocabulary as a GGUF without tensors for
llama.cpp, and each grammar in llguidance's notation, by llguidance's own converter.
`cargo xtask bench` installs the packages gguf and llguidance, and runs this.
"""

import json
import sys
from pathlib import Path

import gguf  # type: ignore[import-not-found]
from llguidance.gbnf_to_lark import gbnf_to_lark  # type: ignore[import-not-found]

# GPT-2 spells printable bytes as themselves, and the others from U+0100 up.
PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
OTHERS = [byte for byte in range(256) if byte not in PRINTABLE]
SYMBOL_OF_BYTE = {byte: code for code, byte in enumerate(OTHERS, 0x100)}


def write_gguf(vocabulary: Path, target: Path) -> None:
    source = json.loads(vocabulary.read_bytes())
    names = [bytes.fromhex(t).decode("latin-1").translate(SYMBOL_OF_BYTE) for t in source["tokens"]]
    kinds = [gguf.TokenType.NORMAL] * len(names)
    (eos,) = source["eos"]
    names[eos], kinds[eos] = "<|endoftext|>", gguf.TokenType.CONTROL
    writer = gguf.GGUFWriter(target, "gpt2")
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(names)
    writer.add_token_types(kinds)
    # The loader wants some merges, but a grammar reads only the tokens' bytes.
    writer.add_token_merges(["h e"])
    writer.add_bos_token_id(eos)
    writer.add_eos_token_id(eos)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    cases, vocabulary, folder = map(Path, sys.argv[1:])
    write_gguf(vocabulary, folder / "vocabulary.gguf")
    for case in map(json.loads, cases.read_bytes().splitlines()):
        lark = gbnf_to_lark(case["grammar"])
        (folder / f"{case['name']}.lark").write_text(lark, encoding="utf-8")


if __name__ == "__main__":
    main()
