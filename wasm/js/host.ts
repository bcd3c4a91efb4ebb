/** The module's memory, and the two functions that it imports. */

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
export const heap = (): ArrayBuffer => (host.memory as WebAssembly.Memory).buffer;

export function writeFailure(text: number, length: number): void {
  host.failure += String.fromCharCode(...new Uint8Array(heap(), text >>> 0, length));
}

/** Never throws, because unwinding through the module would lose its stack. */
export function callBack(event: number, a: number, b: number, c: number): number {
  const lent = host.lent as Lent;
  try {
    if (!lent.thrown) return lent.handlers?.[event]?.(a, b, c) ?? NaN;
  } catch (error) {
    lent.thrown = [error];
  }
  return NaN;
}
