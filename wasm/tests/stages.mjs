// The rows of the core's table, without the custom ones, as `cargo xtask wasm` writes them out.

import { readFileSync } from "node:fs";

export const ROWS = JSON.parse(readFileSync(new URL("../generated/stages.json", import.meta.url)));

/** A row's usual values, by key. */
export const examples = (parameters) =>
  Object.fromEntries(parameters.map(({ key, example }) => [key, example]));

/** A whole chain around a row's stage. */
export const chainOf = ({ stage, isSelector }, values) => [
  { stage, ...values },
  ...(isSelector ? [] : [{ stage: "dist" }]),
];

/** The examples of a row's lists, from their words, by `key` or by `option`. */
export function exampleLists({ lists }, by = "key") {
  const read = (kind, [first, ...rest]) => {
    if (first === undefined) return [];
    if (kind === "tokens") return [first, ...rest];
    const entry = rest.splice(0, first);
    const value = new Float32Array(Uint32Array.of(entry.at(-1)).buffer)[0];
    const other = { texts: String.fromCharCode(...entry), weighted: [entry.slice(0, -1), value] };
    return [other[kind] ?? entry, ...read(kind, rest)];
  };
  const given = lists.filter(({ words }) => words.length);
  return Object.fromEntries(given.map((list) => [list[by], read(list.kind, list.words)]));
}
