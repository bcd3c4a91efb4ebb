/** Giving the core a chain and its lists. */

import { raise, takeFailure } from "./failure.js";
import { wasm } from "./host.js";
import { putBias, putBreakers, putNumbers, putRecords } from "./memory.js";
import { encode, type Link, type Namer } from "./stages.js";

/** The list that a kind of stage owns: its parameter, and how it is written and set. */
const LISTS = [
  ["logit_bias", "bias", putBias, "set_bias"],
  ["dry", "breakers", putBreakers, "set_breakers"],
] as const;

/** It may throw with the work half done. */
export function setChain(sampler: number, old: Link[], chain: Link[], name: Namer): void {
  const records = putNumbers(putRecords(encode(chain, name)));
  for (const [stage, , put, set] of LISTS) {
    // A restored sampler may have a first list that no stage owns.
    const count = old.filter((link) => link.stage === stage).length || 1;
    for (let nth = 0; nth < count; nth++) wasm[set](sampler, putNumbers(put([], "")), nth);
  }
  wasm.configure(sampler, records);
  raise(takeFailure(), "chain", name);
  for (const [stage, parameter, put, set] of LISTS) {
    let nth = 0;
    chain.forEach((link, position) => {
      if (link.stage !== stage) return;
      const option = name(position, parameter);
      wasm[set](sampler, putNumbers(put(link[parameter], option)), nth++);
      raise(takeFailure(), option);
    });
  }
}
