/** What the kinds of list share. */

import { biasValue } from "./check.js";

/** A kind of list. */
export interface Shape {
  /** Checks a list, and copies it as plain JSON. */
  entries: (list: unknown, option: string) => unknown[];
  /** The words of one of those entries. */
  write: (entry: never) => number[];
  read: (word: () => number, real: () => number) => unknown;
}

export const spell = (value: number) => (isFinite(value) ? value : value > 0 ? "inf" : "-inf");

export const toBits = (value: unknown) =>
  new Uint32Array(Float32Array.of(biasValue(value, "")).buffer)[0] as number;

/** An empty sequence stands for nothing. */
export const counted = (words: number[]) => (words.length ? [words.length, ...words] : []);

export const uncounted = (word: () => number) => Array.from({ length: word() }, word);
