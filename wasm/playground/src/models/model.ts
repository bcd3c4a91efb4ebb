import type { Vocabulary } from "picosampler/grammar";

/** What is said to a model. With a `system`, even an empty one, it is a chat. */
export interface Message {
  prompt: string;
  system?: string;
}

/** A message as the model reads it. */
export interface Encoded {
  tokens: number[];
  text: string;
}

export interface Text {
  prompt: readonly number[];
  written: readonly number[];
  /** A model remembers one text in each lane, so that guidance can follow a second. */
  lane: 0 | 1;
}

/** A source of logits. */
export interface Model {
  vocabulary: Vocabulary;
  /** The tokens that end a text. */
  ends: readonly number[];
  /** The longest window that a stage may have. */
  history: number;
  /** The most tokens that it can read, if it has a limit. */
  context?: number;
  hasChatTemplate?: boolean;
  /** Set if the logits were recorded, so that there is one prompt and one step. */
  recordedPrompt?: string;
  encode(message: Message): Promise<Encoded>;
  /** The logits of the token that follows. */
  logits(text: Text): Promise<Float32Array>;
}

/** As many tokens as the package remembers. */
export const PACKAGE_HISTORY = 4_096;

/** One of the site's own files. */
export async function fetchAsset(name: string): Promise<Response> {
  const response = await fetch(new URL(name, import.meta.url)).catch(() => undefined);
  if (response?.ok) return response;
  throw new Error(`The site’s file ${name} did not come (${response?.status ?? "no answer"}).`);
}
