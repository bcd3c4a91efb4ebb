/** What the module exports, and the two functions that it imports. */

/** The functions of `src/`. All but a seed cross as numbers, and a `bool` as 0 or 1. */
export interface Exports {
  memory: WebAssembly.Memory;
  __stack_pointer: { value: number };
  sampler_bytes: () => number;
  create: (block: number) => void;
  configure: (sampler: number, records: number) => void;
  set_list: (sampler: number, name: number, words: number) => void;
  accept: (sampler: number, told: number, tokens: number) => void;
  catch_up: (sampler: number, told: number, transcript: number) => void;
  end_prompt: (sampler: number) => void;
  end_reasoning: (sampler: number) => number;
  check_preselected: (sampler: number, token: number, vocabulary: number) => void;
  save: (sampler: number, block: number) => number;
  restore: (sampler: number, saved: number) => number;
  reset: (sampler: number, told: number) => void;
  reseed: (sampler: number, seed: bigint) => void;
  reset_counters: (sampler: number) => void;
  describe: (sampler: number, out: number) => void;
  sample: (sampler: number, call: number) => number;
  draw: (source: number) => number;
  ask: (view: number, raw: number, question: number, n: number, out: number) => number;
  widen: (format: number, from: number, len: number, to: number, ...scaling: number[]) => number;
}

/** Undefined until the module is loaded. */
export let wasm: Exports;

export async function attach(module: WebAssembly.Module): Promise<void> {
  const { exports } = await WebAssembly.instantiate(module, { host: { callBack, writeFailure } });
  wasm = exports as unknown as Exports;
  host.memory = wasm.memory;
}

export type Handler = (a: number, b: number, c: number) => number | undefined;

/** What the running call lends to the module. */
export interface Lent {
  /** Indexed by `Event` in `src/callbacks.rs`. */
  handlers?: Handler[];
  /** The first thing that a handler threw. */
  thrown?: [unknown];
}

export const host: {
  memory?: WebAssembly.Memory;
  lent?: Lent;
  /** The core's error, as far as it has been written. */
  failure: string;
} = { failure: "" };

/** Ask again after anything that may allocate: growing the memory detaches its old buffer. */
export const heap = (): ArrayBuffer => wasm.memory.buffer;

function writeFailure(text: number, length: number): void {
  host.failure += String.fromCharCode(...new Uint8Array(heap(), text >>> 0, length));
}

/** Never throws, because unwinding through the module would lose its stack. */
function callBack(event: number, a: number, b: number, c: number): number {
  const lent = host.lent as Lent;
  try {
    if (!lent.thrown) return lent.handlers?.[event]?.(a >>> 0, b >>> 0, c) ?? NaN;
  } catch (error) {
    lent.thrown = [error];
  }
  return NaN;
}
