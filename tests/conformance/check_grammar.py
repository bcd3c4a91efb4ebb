#!/usr/bin/env python3
"""Check an implementation against grammar cases.

usage: check_grammar.py CASES.jsonl -- COMMAND...

Runs `COMMAND... FILE`, where FILE holds the cases without their expectations, and reads
one JSON line per case from its standard output. Exits 0 only if every case passed.
"""

import json
import sys
from pathlib import Path

from check import Record, answers_by_name, run

OUR_DATA = Path(__file__).parent.parent / "data" / "grammar"


def question(case: Record, folder: Path) -> Record:
    """The case as the implementation sees it. Its vocabulary is in `folder`, or is one of ours."""
    visible = {key: case[key] for key in ("name", "grammar", "root", "tokens")}
    beside = folder / case["vocab"]
    vocabulary = beside if beside.exists() else OUR_DATA / case["vocab"]
    return visible | {"vocab": str(vocabulary.resolve())}


def fault(case: Record, answers: list[Record]) -> str | None:
    """Say why the case failed, or return None if it passed."""
    if len(answers) != 1:
        return f"{len(answers)} answers, expected 1"
    error, masks = answers[0].get("error"), answers[0].get("masks")
    if error != case.get("expect_error"):
        return f"error is {error!r}, expected {case.get('expect_error')!r}"
    if error is not None:
        return None
    if not isinstance(masks, list):
        return "no list of masks"
    for step, (got, expected) in enumerate(zip(masks, case["expect"])):
        if got != expected:
            return f"after {step} tokens [count, id_sum] is {got!s:.60}, expected {expected}"
    if len(masks) != len(case["expect"]):
        return f"{len(masks)} masks, expected {len(case['expect'])}"
    return None


def check(path: Path, command: list[str]) -> bool:
    cases = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    output, trouble = run(command, [question(case, path.parent) for case in cases])
    answers = answers_by_name(output)
    verdicts = [(case["name"], fault(case, answers.get(case["name"], []))) for case in cases]
    for name, why in [*verdicts, ("the command", trouble)]:
        if why:
            print(f"FAIL {name}: {why}")
    passed = sum(why is None for _, why in verdicts)
    print(f"{passed} of {len(cases)} passed")
    return 0 < passed == len(cases) and not trouble


if __name__ == "__main__":
    if len(sys.argv) < 4 or sys.argv[2] != "--":
        sys.exit(__doc__)
    sys.exit(not check(Path(sys.argv[1]), sys.argv[3:]))
