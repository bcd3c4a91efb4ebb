/** The user's functions, wrapped for the module. Nothing that they return is trusted. */

import { show } from "./candidates.js";
import * as check from "./check.js";
import { SamplerError } from "./error.js";
import { type Handler, heap, wasm } from "./host.js";
import { type Setup, title } from "./stages.js";
import type { CallOptions, Candidates, CustomSelector, CustomStage } from "./types.js";

export type Report = (token: number, candidates: Candidates) => void;

/** Runs the user's code, and blames `option` for whatever it throws. */
function blame<T>(option: string, run: () => T): T {
  try {
    return run();
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : "it threw";
    throw new SamplerError("stage_failed", option, reason, { cause });
  }
}

/** The verdict's number in `src/callbacks.rs`. Its value is written to `out`. */
function encodeVerdict(verdict: unknown, out: number): number {
  if (verdict === "pass" || verdict === "adjust") return +(verdict === "adjust");
  const { keepAtLeast, keepBest } = check.fields(verdict, "verdict", ["keepAtLeast", "keepBest"]);
  const byLogit = keepBest === undefined;
  if (!byLogit && keepAtLeast !== undefined) check.expected("verdict", "one cut", verdict);
  const value = byLogit
    ? check.real(keepAtLeast, "keepAtLeast")
    : check.whole(keepBest, "keepBest");
  new Float64Array(heap(), out, 1)[0] = value;
  return byLogit ? 2 : 3;
}

/** In the order of `Event` in `src/callbacks.rs`. */
export function handlers(
  { chain, customs }: Setup,
  options: CallOptions,
  report?: Report,
): Handler[] {
  const { mask, random, observe } = options as Required<CallOptions>;
  const name = (position: number) => title(chain[position]);
  const asStage = (slot: number, use: (stage: CustomStage) => number) =>
    blame(title(customs[slot]), () => use(customs[slot] as unknown as CustomStage));
  const last = chain.length - 1;
  return [
    (token) => blame("mask", () => +check.flag(mask(token), "result")),
    () => blame("random", () => check.draw(random(), "result")),
    (view, slot, out) =>
      asStage(slot, (stage) => {
        const verdict = show(view, (all) => (stage.decide ? stage.decide(all) : "adjust"));
        return encodeVerdict(verdict, out);
      }),
    (token, slot, logit) =>
      asStage(slot, (stage) => {
        const adjusted = stage.adjust?.(token, logit);
        return typeof adjusted === "number" ? adjusted : check.real(adjusted, "adjust");
      }),
    (view, source) =>
      blame(name(last), () => {
        const selector = chain[last] as unknown as CustomSelector;
        const token = show(view, (candidates, guard) =>
          selector.select(candidates, () => guard(() => wasm.draw(source))),
        );
        return check.token(token, "result");
      }),
    (view, place, active) =>
      void show(view, (survivors) => {
        observe({ name: name(place - 1), position: place - 1, active: active > 0 }, survivors);
      }),
    (view, token) => void (report && show(view, (candidates) => report(token, candidates))),
  ];
}
