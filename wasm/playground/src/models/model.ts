import type { Vocabulary } from "picosampler/grammar";

/** A source of logits. */
export interface Model {
  vocabulary: Vocabulary;
  /** The tokens that end a text. */
  ends: readonly number[];
  /** The longest window that a stage may have. */
  history: number;
  /** Set if the logits were recorded, so that there is one prompt and one step. */
  recordedPrompt?: string;
  encode(prompt: string): Promise<number[]>;
  /** The logits of the token that follows these. */
  logits(tokens: readonly number[]): Promise<Float32Array>;
}

/** As many tokens as the package remembers. */
export const PACKAGE_HISTORY = 4_096;

/** One of the site's own files. */
export async function fetchAsset(name: string): Promise<Response> {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`The site’s file ${name} is missing (${response.status}).`);
  return response;
}
