/** The core's stop matcher, whose whole state is an array of bytes. */

import code from "../../generated/stops.wasm";
import { fromBase64 } from "../embedded.js";
import { refuse } from "../error.js";
import { cannotLoad } from "../side-module.js";

/** The functions of `stops/src/lib.rs`. */
interface Exports {
  memory: WebAssembly.Memory;
  matcher_bytes: () => number;
  create: (out: number, spans: number, strings: number, sequences: number) => number;
  push: (...values: number[]) => void;
}

let wasm: Exports | undefined;
/** Where every matcher lies while it runs, so that its pointers hold. */
let home = 0;

/** The module, and its memory from `home` on, which has room for `bytes`. */
function open(bytes: number): [Exports, Uint8Array] {
  try {
    wasm ??= new WebAssembly.Instance(new WebAssembly.Module(fromBase64(code)))
      .exports as unknown as Exports;
  } catch (cause) {
    throw cannotLoad("the stop matcher", cause, "it needs WebAssembly");
  }
  const { memory } = wasm;
  home ||= memory.buffer.byteLength;
  const lacking = home + bytes - memory.buffer.byteLength;
  if (lacking > 0) memory.grow(Math.ceil(lacking / 65536));
  return [wasm, new Uint8Array(memory.buffer, home)];
}

const aligned = (bytes: number) => 8 * Math.ceil(bytes / 8);

/** The matcher, then an address and a length for each stop, then the stops. */
export function create(strings: Uint8Array[], sequences: Uint32Array[]): Uint8Array {
  const stops = [...strings, ...sequences];
  const spansAt = aligned(open(0)[0].matcher_bytes());
  let end = spansAt + 8 * stops.length;
  const [exports, memory] = open(stops.reduce((sum, stop) => sum + aligned(stop.byteLength), end));
  const spans = new Uint32Array(memory.buffer, home + spansAt);
  stops.forEach((stop, index) => {
    spans.set([home + end, stop.length], 2 * index);
    memory.set(new Uint8Array(stop.buffer, stop.byteOffset, stop.byteLength), end);
    end += aligned(stop.byteLength);
  });
  const tooLong = exports.create(home, home + spansAt, strings.length, sequences.length) - 1;
  if (tooLong >= 0) {
    const advice =
      tooLong < strings.length
        ? `string ${tooLong} to 256 bytes`
        : `sequence ${tooLong - strings.length} to 32 tokens`;
    refuse("stops", `shorten stop ${advice}`, "invalid_config");
  }
  return memory.slice(0, end);
}

/**
 * Moves a matcher of so many `strings` past a token. Returns the matched stop's place among the
 * strings and then the sequences, from 1, and how many bytes of the text to hold back.
 */
export function push(
  matcher: Uint8Array,
  strings: number,
  token: number,
  text: Uint8Array,
  isName: boolean,
): [place: number, hold: number] {
  const [outAt, textAt] = [matcher.length, matcher.length + 8];
  const [exports, memory] = open(textAt + text.length);
  memory.set(matcher);
  memory.set(text, textAt);
  exports.push(home, token, home + textAt, text.length, +isName, strings, home + outAt);
  matcher.set(memory.subarray(0, outAt));
  return [...new Uint32Array(memory.buffer, home + outAt, 2)] as [number, number];
}
