/** What the page and the worker that runs a real model say to each other. */

import type { Named } from "../settings.js";
import type { Encoded, Message, Model, Text } from "./model.js";

export interface Origin extends Named {
  /** A folder's files, by their paths inside it. */
  files?: Map<string, File>;
}

export interface Facts extends Pick<Model, "ends" | "context" | "hasChatTemplate"> {
  tokens: (Uint8Array | { special: string })[];
}

export interface Calls {
  load(origin: Origin): Promise<Facts>;
  encode(message: Message): Promise<Encoded>;
  logits(text: Text): Promise<Float32Array>;
}

export interface Call {
  name: keyof Calls;
  argument: unknown;
}

/** In bytes, of the file that is coming. The total is 0 if the hub does not tell. */
export interface Progress {
  loaded: number;
  total: number;
}

/** A call is made only once the one before has its result or its error. */
export type Reply = { result: unknown } | { error: string } | { progress: Progress };
