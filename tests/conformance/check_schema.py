#!/usr/bin/env python3
"""Checks a JSON Schema engine on labelled instances and on texts that it writes.

usage: check_schema.py CASES.jsonl [--walks] [--verbose] [TARGETS] -- COMMAND...

A case is {"name", "schema", "tests": [{"valid", "data"}]}, and examples/replay_schema.rs describes
what the command reads and answers. Exits 0 if the engine accepted no invalid instance, wrote no
invalid text and met the targets. --walks needs the jsonschema package.
"""

import argparse
import json
import re
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Record = dict[str, Any]

VOCABULARY = Path(__file__).resolve().parents[1] / "data/grammar/gpt2-vocab.json"
TIME_LIMIT_S = 800
# Tokens to spare over the shortest valid instance, for each walk.
SLACK = (8, 40, 200)
# With flat logits the first string would take the whole budget, so JSON's punctuation is made likelier.
PUNCTUATION, BOOST = b'",:[]{}', 8.0


class Vocabulary:
    def __init__(self) -> None:
        table = json.loads(VOCABULARY.read_text())
        self.end: int = table["eos"][0]
        self.texts = [bytes.fromhex(text) for text in table["tokens"]]
        self.ids = {text: token for token, text in enumerate(self.texts) if token != self.end}

    def encode(self, data: Any) -> list[int]:
        """The instance as Python prints it, split by longest match, and then the end token."""
        text, start, tokens = json.dumps(data, ensure_ascii=False).encode(), 0, []
        while start < len(text):
            piece = next(
                text[start : start + n]
                for n in range(32, 0, -1)
                if text[start : start + n] in self.ids
            )
            tokens.append(self.ids[piece])
            start += len(piece)
        return [*tokens, self.end]

    def write_logits(self, path: Path) -> None:
        row = [BOOST if len(text) == 1 and text in PUNCTUATION else 0.0 for text in self.texts]
        header = (
            f"{{'descr': '<f4', 'fortran_order': False, 'shape': (1, {len(row)}), }}".ljust(117)
            + "\n"
        )
        path.write_bytes(
            b"\x93NUMPY\x01\x00" + struct.pack(f"<H118s{len(row)}f", 118, header.encode(), *row)
        )


def question(case: Record, vocabulary: Vocabulary, logits: Path | None) -> Record:
    texts = [vocabulary.encode(test["data"]) for test in case["tests"]]
    lengths = [len(text) for text, test in zip(texts, case["tests"]) if test["valid"]]
    walks = [
        {
            "logits": {"file": str(logits), "row": 0},
            "seed": seed,
            "max_tokens": min(lengths) + slack,
        }
        for seed, slack in enumerate(SLACK if logits and lengths else ())
    ]
    return {
        "name": case["name"],
        "schema": case["schema"],
        "vocab": str(VOCABULARY),
        "texts": texts,
        "walks": walks,
    }


def ask(command: list[str], questions: list[Record], folder: Path) -> dict[str, Record]:
    path = folder / "cases.jsonl"
    path.write_text("".join(json.dumps(it) + "\n" for it in questions))
    done = subprocess.run(
        [*command, str(path)], stdout=subprocess.PIPE, timeout=TIME_LIMIT_S, check=True
    )
    answers = (json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{"))
    return {answer["name"]: answer for answer in answers}


def judge_instances(case: Record, answer: Record) -> str:
    if "error" in answer:
        return "refused"
    pairs = list(zip((test["valid"] for test in case["tests"]), answer["accepted"], strict=True))
    if (False, True) in pairs:
        return "invalid_accepted"
    return "valid_rejected" if (True, False) in pairs else "passed"


def judge_walk(schema: Any, budget: int, tokens: list[int] | None, vocabulary: Vocabulary) -> str:
    import jsonschema  # type: ignore
    import referencing.exceptions  # type: ignore

    if tokens is None:
        return "walks_refused"
    if len(tokens) > budget or tokens[-1:] != [vocabulary.end]:
        return "walks_wrong"
    try:
        data = json.loads(b"".join(vocabulary.texts[token] for token in tokens[:-1]).decode())
    except ValueError:
        return "walks_wrong"
    draft = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
    try:
        # An empty registry: a remote $ref is never fetched.
        formats = draft.FORMAT_CHECKER
        validators = [
            draft(schema, registry=referencing.Registry(), format_checker=it)
            for it in (None, formats)
        ]
        is_valid = all(validator.is_valid(data) for validator in validators)
    except (re.error, referencing.exceptions.Unresolvable):  # Python cannot read the schema.
        return "walks_unchecked"
    return "walks_valid" if is_valid else "walks_wrong"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--walks", action="store_true", help="also have the engine write texts")
    parser.add_argument(
        "--verbose", action="store_true", help="also list refusals and rejected valid instances"
    )
    parser.add_argument(
        "--passed", type=float, default=0, help="the least share of schemas to pass"
    )
    parser.add_argument("--short", type=float, default=1, help="the most share of walks refused")
    parser.add_argument(
        "--table", type=int, default=sys.maxsize, help="a bound on the median table"
    )
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, command = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    cases = [json.loads(line) for line in arguments.cases.read_bytes().splitlines()]
    if not cases or not command:
        parser.error("give a file with cases, then -- and a command")

    vocabulary = Vocabulary()
    with tempfile.TemporaryDirectory() as name:
        logits = Path(name, "logits.npy")
        vocabulary.write_logits(logits)
        questions = [
            question(case, vocabulary, logits if arguments.walks else None) for case in cases
        ]
        answers = ask(command, questions, Path(name))

    tally: Counter[str] = Counter()
    micros: list[float] = []
    for case, asked in zip(cases, questions):
        answer = answers[case["name"]]
        outcomes = [judge_instances(case, answer)]
        if "error" not in answer:
            walks = zip(asked["walks"], answer.get("walks", []), strict=True)
            outcomes += [
                judge_walk(case["schema"], it["max_tokens"], tokens, vocabulary)
                for it, tokens in walks
            ]
            timed = zip(case["tests"], answer.get("micros", []))
            micros += [time for test, times in timed if test["valid"] for time in times]
        tally.update(outcomes)
        for outcome in sorted(set(outcomes) - {"passed", "walks_valid"}):
            if arguments.verbose or outcome in ("invalid_accepted", "walks_wrong"):
                print(outcome, case["name"], answer.get("error", ""))

    summary: Record = {"schemas": len(cases), **tally}
    if micros:
        compiles = sorted(
            answer["compile_micros"] for answer in answers.values() if "error" not in answer
        )
        summary["mask_mean"] = round(sum(micros) / len(micros), 1)
        summary["mask_p99"] = round(sorted(micros)[len(micros) * 99 // 100], 1)
        summary["compile_p50"] = round(compiles[len(compiles) // 2], 1)
    tables = sorted(answer["table_bytes"] for answer in answers.values() if "error" not in answer)
    summary["table_p50"] = tables[len(tables) // 2]
    print(json.dumps(summary))
    walks_asked = sum(count for outcome, count in tally.items() if outcome.startswith("walks_"))
    misses = {
        "an invalid text": tally["invalid_accepted"] or tally["walks_wrong"],
        "too few schemas passed": tally["passed"] < arguments.passed * len(cases),
        "too many walks refused": tally["walks_refused"] > arguments.short * walks_asked,
        "no walk was validated": arguments.walks and not tally["walks_valid"],
        "the median table is too large": summary["table_p50"] >= arguments.table,
    }
    for miss in filter(misses.get, misses):
        print("error:", miss)
    return 1 if any(misses.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
