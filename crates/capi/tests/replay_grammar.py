"""The runner for check_grammar.py. usage: replay_grammar.py HEADER LIBRARY CASES"""

import ctypes
import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

from binding import Binding, Refusal, array

header, library, cases = sys.argv[1:]
c = Binding(header, library)
Token = c.struct("token_text")


@cache
def read_vocabulary(path: Path) -> tuple[Any, int, Any]:
    """The object, its number of tokens, and the storage that it keeps."""
    file = json.loads(path.read_text("utf-8"))
    texts = [ctypes.create_string_buffer(bytes.fromhex(token)) for token in file["tokens"]]
    tokens = array(Token, [Token(ctypes.addressof(text), len(text) - 1) for text in texts])
    storage = ctypes.create_string_buffer(sum(len(text) - 1 + 8 for text in texts) + 256)
    ends = array(ctypes.c_uint32, file["eos"])
    made = c.set_up("vocabulary_from_tokens", *tokens, *ends, storage, len(storage))
    return made, len(texts), storage


@cache
def ids_with_bit(bit: int, count: int) -> int:
    return int("".join(str(token >> bit & 1) for token in reversed(range(count))), 2)


def summarise(words: Any, count: int) -> list[int]:
    """The number of allowed ids, and their sum."""
    mask = int.from_bytes(words, "little")
    bits = range(count.bit_length())
    return [
        mask.bit_count(),
        sum((mask & ids_with_bit(it, count)).bit_count() << it for it in bits),
    ]


def masks(case: dict[str, Any]) -> list[list[int]]:
    vocabulary, count, _ = read_vocabulary(Path(cases).parent / case["vocab"])
    text, root = case["grammar"].encode(), case["root"].encode()
    table = ctypes.create_string_buffer(37 * len(text) + 512)
    grammar = c.set_up("grammar_compile", text, len(text), root, vocabulary, table, len(table))
    sampler = c.set_up("init_llama2c", 1, 0, 0, 0.0, 0.0, 0)
    storage, words = (ctypes.c_uint16 * 65535)(), (ctypes.c_uint32 * ((count + 31) // 32))()
    c("set_grammar", sampler, grammar, vocabulary, storage, len(storage))
    answers = []
    for token in [*case["tokens"], None]:
        c("allowed", sampler, words, len(words))
        answers.append(summarise(words, count))
        if token is not None:
            c("accept", sampler, token)
    return answers


for line in Path(cases).read_text("utf-8").splitlines():
    case = json.loads(line)
    try:
        print(json.dumps({"name": case["name"], "masks": masks(case)}))
    except Refusal as refusal:
        print(json.dumps({"name": case["name"], "error": str(refusal)}))
