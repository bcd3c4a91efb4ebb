/** Grammars for transformers.js, beside `picosampler/transformers`. */

import { Lot } from "../adapters/parking.js";
import { callable, expected } from "../check.js";
import type { Sampler } from "../index.js";
import { PARK } from "../park.js";
import { follow } from "./follow.js";
import { Grammar, positionOf } from "./grammar.js";

const lot = new Lot();

/** A row's copy of a grammar. */
class Place {
  #grammar: Grammar | Uint8Array;

  constructor(readonly origin: Grammar) {
    this.#grammar = origin.clone();
  }

  get grammar(): Grammar {
    const saved = this.#grammar;
    if (saved instanceof Grammar) return saved;
    this.#grammar = this.origin.clone();
    this.#grammar.restore(saved);
    return this.#grammar;
  }

  [PARK](): void {
    const grammar = this.#grammar;
    if (!(grammar instanceof Grammar)) return;
    this.#grammar = grammar.save();
    grammar.dispose();
  }
}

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
  const rows = new WeakMap<Sampler, Place | number>();
  return (sampler, logits, row) => {
    if (!row && !rows.has(sampler)) lot.parkAll();
    const state = rows.get(sampler) ?? new Place(grammar);
    if (typeof state === "number") return state;
    const sample = (allow: Uint32Array) => step(sampler, logits, { allow }, row);
    const [token, hasEnded] = follow(positionOf(lot.use(state).grammar), logits, sample);
    rows.set(sampler, hasEnded ? token : state);
    return token;
  };
}
