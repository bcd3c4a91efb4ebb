/** A draft token and its distribution, written as `Proposal` in `src/sample.rs`. */

import * as check from "./check.js";
import { type List, put, putNumbers } from "./memory.js";
import type { Candidate } from "./types.js";

const ABSENT: List = [0, 0];

function putCandidates(candidates: unknown[], option: string): List {
  const rows = check.list(candidates, option, (item) => {
    const { token, logprob } = (item ?? {}) as Candidate;
    return [check.token(token, option), 0, check.real(logprob, option)];
  });
  return put(check.records(rows), rows.length);
}

export function putDraft(draft: unknown, option: string, size: number): number {
  const given = check.fields(draft, option, ["token", "distribution"], `${option}.`);
  const [q, name] = [given.distribution, `${option}.distribution`];
  const isListed = Array.isArray(q);
  return putNumbers([
    check.whole(given.token, `${option}.token`, size - 1),
    ...(isListed ? putCandidates(q, name) : ABSENT),
    ...(isListed || q === undefined ? ABSENT : put(check.array(q, name, Float32Array))),
  ]);
}
