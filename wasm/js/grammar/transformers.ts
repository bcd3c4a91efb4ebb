/** Grammars and stops for transformers.js, beside `picosampler/transformers`. */

import { callable, expected } from "../check.js";
import type { Sampler } from "../index.js";
import { Grammar } from "./grammar.js";
import { Stops } from "./stops.js";

/** Samples one row. `options` holds the grammar's mask, and must reach the sampler's call. */
export type ConstrainedStep = (
  sampler: Sampler,
  logits: Float32Array,
  options: { allow: Uint32Array },
  row: number,
) => number;

/**
 * A function for the adapter's `sample`: `withSampler(sampler, { sample: constrain(grammar) })`.
 * Each row of each generation follows its own copy of `grammar`, from where that stands then.
 */
export function constrain(
  grammar: Grammar,
  step: ConstrainedStep = (sampler, logits, options) => sampler.sample(logits, options),
): (sampler: Sampler, logits: Float32Array, row: number) => number {
  if (!(grammar instanceof Grammar)) expected("grammar", "a Grammar", grammar);
  callable(step, "step");
  // The adapter makes a sampler for each row of each generation. A finished row has its end token
  // here, and repeats it while the others go on.
  const rows = new WeakMap<Sampler, Grammar | number>();
  return (sampler, logits, row) => {
    const state = rows.get(sampler) ?? grammar.clone();
    if (typeof state === "number") return state;
    const token = step(sampler, logits, { allow: state.mask(logits.length) }, row);
    const hasEnded = state.accept(token);
    rows.set(sampler, hasEnded ? token : state);
    if (hasEnded) state.dispose();
    return token;
  };
}

/**
 * A value for `stopping_criteria`. Each row of each generation has its own copy of `stops`, which
 * sees only generated tokens. The host's output still ends in the stop: `stops.cut()` removes it.
 */
export function stoppingCriteria(stops: Stops): never[] {
  if (!(stops instanceof Stops)) expected("stops", "a Stops", stops);
  // The host keeps one array of ids throughout a generation, and asks after each new token.
  const generations = new WeakMap<object, Stops[]>();
  const criterion = (inputIds: bigint[][]): boolean[] => {
    const rows = generations.get(inputIds) ?? inputIds.map(() => stops.clone());
    generations.set(inputIds, rows);
    return rows.map((own, row) => {
      own.push(inputIds[row]?.at(-1) as bigint);
      return own.matched !== undefined;
    });
  };
  // The host takes any list of functions, but its types ask for a class of its own.
  return [criterion as never];
}
