/** Number formats. */

import { expected, type Fields, real, typeName, whole } from "./check.js";
import { refuse } from "./error.js";
import { wasm } from "./host.js";
import { type List, put, reserve } from "./memory.js";

const BFLOAT16 = 2;

/** The numbers are those of `src/widen.rs`. Integers come after bfloat16. */
export const FORMATS = new Map<string | undefined, number>([
  ["Float32Array", 0],
  ["Float16Array", 1],
  ["Uint16Array", 1],
  ["Int8Array", 3],
  ["Int16Array", 4],
  ["Int32Array", 5],
]);

/** Puts a row into the module's memory, as `f32`. */
export function putLogits(logits: unknown, { format, scale, zero_point }: Fields): List {
  const type = typeName(logits);
  let code = FORMATS.get(type);
  if (code === undefined || !ArrayBuffer.isView(logits)) {
    expected("logits", `one of ${[...FORMATS.keys()].join(", ")}`, logits);
  }
  const row = logits as Float32Array;
  if (!row.length) refuse("logits", "empty or detached; read a LogitsBuffer's array anew");
  whole(row.length, "logits.length", 2 ** 24);
  if (format !== undefined) {
    if (type !== "Uint16Array" || (format !== "float16" && format !== "bfloat16")) {
      refuse("format", 'only a Uint16Array has one, "float16" or "bfloat16"');
    }
    if (format === "bfloat16") code = BFLOAT16;
  }
  let scaling: [number, number] = [1, 0];
  if (code > BFLOAT16) {
    const zero = zero_point === undefined ? 0 : zero_point;
    scaling = [real(scale, "scale"), whole(zero, "zero_point", 2 ** 31 - 1, -(2 ** 31))];
  } else if (scale !== undefined || zero_point !== undefined) {
    refuse(scale === undefined ? "zero_point" : "scale", "only integer logits have one");
  }
  const [address, length] = put(row);
  if (!code) return [address, length];
  const wide = reserve(4 * length);
  if (!wasm.widen(code, address, length, wide, ...scaling)) {
    expected("scale", "1e-30 to 1e28", scale);
  }
  return [wide, length];
}
