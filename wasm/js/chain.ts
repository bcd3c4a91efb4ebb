/** Giving the core a chain and its lists. */

import { refuse } from "./error.js";
import { raise, takeFailure } from "./failure.js";
import { wasm } from "./host.js";
import { put, putNumbers, putRecords } from "./memory.js";
import { encode, type Link, listsOf, type Namer } from "./stages.js";

/** Every list's name in saved state is below this. */
const LIST_NAMES = 144;

/** It may throw with the work half done. */
export function setChain(sampler: number, chain: Link[], name: Namer): void {
  wasm.configure(sampler, putNumbers(putRecords(encode(chain, name))));
  raise(takeFailure(), "chain", name);
  // A restored sampler may have lists that no stage owns.
  const none = putNumbers([0, 0]);
  for (let list = 0; list < LIST_NAMES; list++) wasm.set_list(sampler, list, none);
  const given: string[] = [];
  for (const [list, link, key, shape, position] of listsOf(chain)) {
    const option = name(position, key);
    const words = shape.entries(link[key], option).flatMap((entry) => shape.write(entry as never));
    if (!words.length) continue;
    if ((given[list] ??= words.join()) !== words.join()) {
      refuse(option, "the stages share this list; give them the same one");
    }
    wasm.set_list(sampler, list, putNumbers(put(new Uint32Array(words))));
    raise(takeFailure(), option);
  }
}
