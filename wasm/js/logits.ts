/** Number formats. */

import { expected, type Fields, real, typeName, whole } from "./check.js";
import { refuse } from "./error.js";
import { put } from "./memory.js";

const BFLOAT16 = 2;

/** The numbers are those of `src/sample.rs`. Integers come after bfloat16. */
export const FORMATS = new Map<string | undefined, number>([
  ["Float32Array", 0],
  ["Float16Array", 1],
  ["Uint16Array", 1],
  ["Int8Array", 3],
  ["Int16Array", 4],
  ["Int32Array", 5],
]);

/** The first fields of a `Call`: the row, its format, its scale and its zero point. */
export function putLogits(logits: unknown, { format, scale, zero_point }: Fields): number[] {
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
  if (code > BFLOAT16) {
    const zero = zero_point === undefined ? 0 : zero_point;
    const scaling = [real(scale, "scale"), whole(zero, "zero_point", 2 ** 31 - 1, -(2 ** 31))];
    return [...put(row), code, ...scaling];
  }
  if (scale !== undefined || zero_point !== undefined) {
    refuse(scale === undefined ? "zero_point" : "scale", "only integer logits have one");
  }
  return [...put(row), code, 0, 0];
}
