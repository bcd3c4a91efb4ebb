/** Hands out the module's memory. The core never allocates, so the module needs no allocator. */

import { refuse } from "./error.js";
import { heap, host, wasm } from "./host.js";

type Hole = [start: number, end: number];

/** The free ranges, ascending. The last lies mostly beyond the memory, which grows into it. */
let holes: Hole[] | undefined;

/** Never empty, and aligned for vector loads. */
const rounded = (bytes: number) => 16 * Math.ceil(bytes / 16) || 16;

export function allocate(bytes: number): number {
  if (!host.memory) refuse("", "await init() first, or use createSampler()", "not_loaded");
  holes ??= [[heap().byteLength, Infinity]];
  const size = rounded(bytes);
  const hole = holes.find(([start, end]) => end - start >= size) as Hole;
  const lacking = hole[0] + size - heap().byteLength;
  try {
    if (lacking > 0) wasm.memory.grow(Math.ceil(lacking / 65536));
  } catch {
    refuse("", "out of memory; dispose of unused samplers and buffers", "out_of_memory");
  }
  return (hole[0] += size) - size;
}

/** Takes back a block, given the size that it was allocated with. */
export function release(address: number, bytes: number): void {
  const [all, end] = [holes as Hole[], address + rounded(bytes)];
  const at = all.findIndex(([start]) => start >= end);
  const [before, after] = [all[at - 1], all[at] as Hole];
  if (after[0] === end) after[0] = address;
  else all.splice(at, 0, [address, end]);
  if (before?.[1] === address) before[1] = (all.splice(at, 1)[0] as Hole)[1];
}
