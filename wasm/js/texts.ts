/** The tokens' bytes, written as `Texts` in `src/sample.rs`. */

import * as check from "./check.js";
import { put, putNumbers } from "./memory.js";

export const toBytes = (text: string) => new TextEncoder().encode(text);

const packed = new WeakMap<object, [starts: Uint32Array, bytes: Uint8Array]>();

function pack(texts: unknown, option: string): [Uint32Array, Uint8Array] {
  const table = texts as { size?: number; bytes?: (token: number) => unknown } | null;
  if (typeof table?.bytes === "function") {
    const length = check.whole(table.size, `${option}.size`, 2 ** 24);
    texts = Array.from({ length }, (_, token) => table.bytes?.(token));
  }
  const all = check.list(texts, option, (text) =>
    typeof text === "string" ? toBytes(text) : check.array(text, option, Uint8Array),
  );
  let end = 0;
  const starts = new Uint32Array([0, ...all.map(({ length }) => (end += length))]);
  const bytes = new Uint8Array(end);
  all.forEach((text, token) => {
    bytes.set(text, starts[token]);
  });
  return [starts, bytes];
}

export function putTexts(texts: unknown, option: string): number {
  const arrays = packed.get(texts as object) ?? pack(texts, option);
  packed.set(texts as object, arrays);
  return putNumbers(arrays.flatMap((array) => put(array)));
}
