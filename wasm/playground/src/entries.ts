/** What is typed into a list: a text, in which `\n`, `\t`, `\#` and `\\` are escapes, or ids. */

import { SamplerError } from "picosampler";
import type { Vocabulary } from "picosampler/grammar";

export interface Entry {
  /** An entry whose text is empty is not yet in the list. */
  text: string;
  /** What to add, in a list of biases. */
  value?: number;
}

export const MAX_ENTRIES = 32;
/** As in the package. */
const MAX_BYTES = 256;

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", "#": "#", "\\": "\\" };

/** Throws if it is too long. */
export function textOf({ text }: Entry): string {
  const plain = text.replace(/\\(.)/g, (all, sign: string) => ESCAPES[sign] ?? all);
  if (new TextEncoder().encode(plain).length > MAX_BYTES) {
    throw new Error(`Shorten it to ${MAX_BYTES} bytes.`);
  }
  return plain;
}

/** The ids of an entry like `#12 #7`, or else the tokens that spell it. Throws if there are none. */
export function tokensOf(entry: Entry, vocabulary: Vocabulary): number[] {
  if (/^\s*(#\d+[\s,]*)+$/.test(entry.text)) {
    const ids = Array.from(entry.text.matchAll(/\d+/g), Number);
    if (ids.every((id) => id < vocabulary.size)) return ids;
    throw new Error(`This model’s ids go from #0 to #${vocabulary.size - 1}.`);
  }
  try {
    return vocabulary.encode(textOf(entry));
  } catch (error) {
    throw error instanceof SamplerError ? new Error("This model has no tokens for it.") : error;
  }
}
