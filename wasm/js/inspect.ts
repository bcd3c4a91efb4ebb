/** Log-probabilities, entropy and the trace, as plain data. */

import * as check from "./check.js";
import { CALL_OPTIONS } from "./request.js";
import type { Sampler } from "./sampler.js";
import type { CallOptions, Candidate, Candidates, Logits, StageTrace, Step } from "./types.js";

const OPTIONS = [...CALL_OPTIONS.filter((option) => option !== "observe"), "top", "trace"];

export function inspect(sampler: Sampler, logits: Logits, options: unknown): Step {
  const { top = 5, trace: traced = false, ...rest } = check.fields(options, "options", OPTIONS);
  const [n, call] = [check.whole(top, "top"), rest as CallOptions];
  const describe = (candidates: Candidates) => ({
    count: candidates.count(),
    entropy: candidates.entropy(),
    top: candidates.top(n),
  });
  const trace: StageTrace[] = [];
  if (check.flag(traced, "trace")) {
    call.observe = (stage, survivors) => {
      const now = describe(survivors);
      const shown = new Set(now.top.map(({ token }) => token));
      const removed = (trace.at(-1)?.top ?? [])
        .map(({ token }) => token)
        .filter((token) => !shown.has(token) && !survivors.get(token));
      trace.push({ ...stage, ...now, removed });
    };
  }
  return sampler.sampleAnd(
    logits,
    (token, candidates) => ({
      ...(candidates.get(token) as Candidate),
      ...describe(candidates),
      trace,
    }),
    call,
  );
}
