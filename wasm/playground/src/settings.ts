/** Everything that the user chooses, which is also what a link holds. */

import type { Link } from "./stages.js";

export const SOURCES = ["tiny", "recorded", "real"] as const;
export type Source = (typeof SOURCES)[number];

export interface Settings {
  source: Source;
  /** Which of the recorded rows. */
  row: number;
  /** A real model's name on the hub. */
  repository: string;
  prompt: string;
  /** In decimal, since it may need 64 bits. */
  seed: string;
  /** The most tokens to write. */
  length: number;
  chain: Link[];
  /** In GBNF; blank for none. */
  grammar: string;
}

/** Every step's logits are kept, so that the chart can go back to it. */
export const MAX_LENGTH = 256;
export const MAX_PROMPT = 4_000;
export const MAX_GRAMMAR = 20_000;

/** A fault in the settings, and where to show it. */
export class Problem extends Error {
  constructor(
    /** A field, or a stage's position in the chain. */
    readonly place: "prompt" | "seed" | "length" | "grammar" | number,
    message: string,
    /** The stage's parameter, or the index into the grammar's text. */
    readonly detail?: string | number,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** Checks the fields that need no model. */
export function checkFields({ seed, length, prompt, grammar }: Settings): void {
  if (!/^\d{1,20}$/.test(seed) || BigInt(seed) >= 2n ** 64n) {
    throw new Problem("seed", "The seed must be a whole number from 0 to below 2⁶⁴.");
  }
  if (!Number.isInteger(length) || length < 1 || length > MAX_LENGTH) {
    throw new Problem("length", `The number of tokens must be from 1 to ${MAX_LENGTH}.`);
  }
  if (prompt.length > MAX_PROMPT) {
    throw new Problem("prompt", `The prompt must have at most ${MAX_PROMPT} characters.`);
  }
  if (grammar.length > MAX_GRAMMAR) {
    throw new Problem("grammar", `The grammar must have at most ${MAX_GRAMMAR} characters.`);
  }
}
