/** The candidates, as a callback sees them. */

import * as check from "./check.js";
import { refuse } from "./error.js";
import { heap, wasm } from "./host.js";
import { reserve, withScratch } from "./memory.js";
import type { Candidate, Candidates } from "./types.js";

/** As numbered in `src/questions.rs`. */
const enum Question {
  Vocabulary,
  Count,
  Entropy,
  NormalizedEntropy,
  Top,
  Get,
  NewTokens,
}

const CANDIDATE_BYTES = 12;

/** Runs work on the module's data, provided that the data still exists and is not in use. */
export type Guard = (work: () => number) => number;

function view(address: number, guard: Guard, raw: boolean): Candidates {
  const ask = (question: Question, n = 0, out = 0) =>
    guard(() => wasm.ask(address, +raw, question, n, out));
  const read = (question: Question, n: number, room: number) =>
    withScratch(() => {
      const out = reserve(CANDIDATE_BYTES * room);
      const length = ask(question, n, out);
      const [ids, reals] = [new Uint32Array(heap(), out), new Float32Array(heap(), out)];
      return Array.from({ length }, (_, i) => {
        const [logit, logprob] = [reals[3 * i + 1], reals[3 * i + 2] as number];
        return { token: ids[3 * i], logit, logprob, probability: Math.exp(logprob) } as Candidate;
      });
    });
  return {
    vocabulary: () => ask(Question.Vocabulary),
    count: () => ask(Question.Count),
    newTokens: () => check.count(ask(Question.NewTokens)),
    entropy: () => ask(Question.Entropy),
    normalizedEntropy: () => ask(Question.NormalizedEntropy),
    top(n) {
      n = Math.min(check.whole(n, "top"), ask(Question.Vocabulary));
      return read(Question.Top, n, n);
    },
    get: (token) => read(Question.Get, check.token(token, "token"), 1)[0],
    raw: () => view(address, guard, true),
  };
}

/** Lends the candidates at `address` to `use`, and shuts them afterwards. */
export function show<T>(address: number, use: (candidates: Candidates, guard: Guard) => T): T {
  let open = true;
  const guard: Guard = (work) => {
    if (!open) refuse("", "only the callback that was given the candidates can use them");
    // A question may run a mask or an `adjust`, which must not ask one of its own.
    open = false;
    try {
      return work();
    } finally {
      open = true;
    }
  };
  try {
    return use(view(address, guard, false), guard);
  } finally {
    open = false;
  }
}
