"""The runner for check.py. usage: replay.py HEADER LIBRARY CANDIDATES row|stream CASES"""

import ctypes
import json
import math
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from binding import Binding, Refusal, array

Record = dict[str, Any]
Fill = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t
)

header, library, candidates, source, cases = sys.argv[1:]
c = Binding(header, library)
Bias, Sequence, Stream = c.struct("bias"), c.struct("sequence"), c.struct("stream")
Candidate, Report = c.struct("candidate"), c.struct("report")


def make_chain(stages: list[Record]) -> Any:
    chain = c.set_up("chain_init")
    for stage in stages:
        call = f"chain_{stage['stage']}"
        given = dict(c.parameters[call][1:])
        values = (float(stage[k]) if t is ctypes.c_float else stage[k] for k, t in given.items())
        c(call, chain, *values)
        for apart in stage.keys() - given.keys() - {"stage", "bias", "breakers"}:
            c(f"chain_{apart}", chain, stage[apart])
    return chain


def set_lists(sampler: Any, stages: list[Record]) -> None:
    seen: Counter[str] = Counter()
    for stage in stages:
        nth = seen[stage["stage"]]
        seen[stage["stage"]] += 1
        if "bias" in stage:
            entries = [Bias(token, float(value)) for token, value in stage["bias"]]
            c("set_bias", sampler, nth, *array(Bias, entries))
        if "breakers" in stage:
            tokens = [array(ctypes.c_uint32, breaker) for breaker in stage["breakers"]]
            breakers = [Sequence(ctypes.addressof(words), count) for words, count in tokens]
            c("set_breakers", sampler, nth, *array(Sequence, breakers))


def read_logits(logits: Any) -> Any:
    if isinstance(logits, list):
        return array(ctypes.c_float, [float(logit) for logit in logits])[0]
    data = Path(logits["file"]).read_bytes()
    start = 10 + int.from_bytes(data[8:10], "little")
    if b"'<f4'" not in data[:start]:
        sys.exit(f"{logits['file']} does not hold float32")
    count = int(data[:start].split(b")")[0].split(b",")[-1])
    return (ctypes.c_float * count).from_buffer_copy(data, start + 4 * count * logits["row"])


def sample(sampler: Any, logits: Any) -> int:
    def fill(_context: int, first: int, tile: int, count: int) -> int:
        ctypes.memmove(tile, ctypes.addressof(logits) + 4 * first, 4 * count)
        return 0

    token = ctypes.c_uint32()
    if source == "row":
        c("sample", sampler, logits, len(logits), ctypes.byref(token))
    else:
        tile, callback = (ctypes.c_float * 4096)(), Fill(fill)
        stream = Stream(
            size=ctypes.sizeof(Stream),
            format=ctypes.addressof(ctypes.c_char.in_dll(c.library, "picosampler_f32")),
            count=len(logits),
            tile=ctypes.addressof(tile),
            tile_count=len(tile),
            fill=ctypes.cast(callback, ctypes.c_void_p),
        )
        c("sample_stream", sampler, ctypes.byref(stream), ctypes.byref(token))
    return token.value


def answer_steps(case: Record) -> list[Record]:
    sampler = c.set_up("init", int(candidates), 256, 4096, make_chain(case["chain"]), 0)
    set_lists(sampler, case["chain"])
    c("accept_prompt", sampler, *array(ctypes.c_uint32, case["history"]))
    u, top = ctypes.c_double(), (Candidate * 5)()
    report = Report(size=ctypes.sizeof(Report), top=ctypes.addressof(top), top_room=len(top))
    c("set_report", sampler, ctypes.byref(report))
    answers = []
    for step in case["steps"]:
        u.value = ctypes.c_float(float(step["u"])).value
        c("set_draw", sampler, ctypes.byref(u))
        token = sample(sampler, read_logits(step["logits"]))
        c("accept", sampler, token)
        best = [[it.token, math.exp(it.log_probability)] for it in top[: report.top_count]]
        answers.append({"token": token, "count": report.count, "top": best})
    return answers


for line in Path(cases).read_text("utf-8").splitlines():
    case = json.loads(line)
    try:
        print(json.dumps({"name": case["name"], "steps": answer_steps(case)}))
    except Refusal as refusal:
        print(json.dumps({"name": case["name"], "error": str(refusal)}))
