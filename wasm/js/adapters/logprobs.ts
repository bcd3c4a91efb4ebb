import type { Candidates } from "../types.js";

/** A token's log-probability under the model, before any stage or grammar. */
export interface Logprob {
  token: number;
  /** The natural logarithm. */
  logprob: number;
  /** The model's most probable tokens at that place, best first. */
  top: { token: number; logprob: number }[];
}

export function logprobOf(token: number, candidates: Candidates, top: number): Logprob {
  const raw = candidates.raw();
  return {
    token,
    logprob: raw.get(token)?.logprob ?? -Infinity,
    top: top ? raw.top(top).map(({ token, logprob }) => ({ token, logprob })) : [],
  };
}
