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
function encodeVerdict(verdict: unknown, out: number, note: (tokens: Uint32Array) => void): number {
  if (verdict === "pass" || verdict === "adjust") return +(verdict === "adjust");
  if (verdict === "lower") return 4;
  const given = check.fields(verdict, "verdict", ["keepAtLeast", "keepBest", "adjust"]);
  const { keepAtLeast, keepBest, adjust } = given;
  if (Object.keys(given).length > 1) check.expected("verdict", "one cut", verdict);
  if (adjust) return (note(check.tokens(adjust, "adjust").sort()), 5);
  const byLogit = keepBest === undefined;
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
  const asStage = (slot: number, use: (stage: CustomStage) => number | undefined) =>
    blame(title(customs[slot]), () => use(customs[slot] as unknown as CustomStage));
  const last = chain.length - 1;
  /** By slot, the few tokens that a verdict has named. */
  const adjusted: Uint32Array[] = [];
  return [
    (token) => blame("mask", () => +check.flag(mask(token), "result")),
    () => blame("random", () => check.draw(random(), "result")),
    (view, slot, out) =>
      asStage(slot, (stage) => {
        const verdict = show(view, (all) => (stage.decide ? stage.decide(all) : "adjust"));
        return encodeVerdict(verdict, out, (tokens) => (adjusted[slot] = tokens));
      }),
    (token, slot, logit) =>
      asStage(slot, (stage) => {
        const result = stage.adjust?.(token, logit);
        return typeof result === "number" ? result : check.real(result, "adjust");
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
    (from, slot) => adjusted[slot]?.find((token) => token >= from),
    (token, slot, isNew) => asStage(slot, (stage) => void stage.accept?.(token, isNew > 0)),
    (_, slot) => asStage(slot, (stage) => void stage.reset?.()),
  ];
}
