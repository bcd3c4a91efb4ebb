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
