// The data that the Rust tests of grammars use too.

import { readFileSync } from "node:fs";
import { Vocabulary } from "../../pkg/grammar.js";

export const dataFile = (name) => new URL(`../../../tests/data/grammar/${name}`, import.meta.url);

export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

export function readJsonLines(path) {
  const lines = readFileSync(path, "utf8").split("\n");
  return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
}

/** From a file like `{"eos": [id], "tokens": [hex]}`. */
export function readVocabulary(path) {
  const { eos, tokens } = readJson(path);
  const pieces = tokens.map((hex) => Buffer.from(hex, "hex"));
  return Vocabulary.fromTokens(pieces, { eos_token_id: eos });
}

export function allowedIds(mask) {
  const ids = Array.from({ length: 32 * mask.length }, (_, id) => id);
  return ids.filter((id) => (mask[id >> 5] >>> (id % 32)) & 1);
}
