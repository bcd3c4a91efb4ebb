/** What the page and the worker that runs a real model say to each other. */

import type { DataType } from "@huggingface/transformers";

export type Origin = { dtype: DataType } & (
  | { hub: string; repository: string }
  /** By their paths inside the folder. */
  | { files: Map<string, File> }
);

export interface Calls {
  load(origin: Origin): Promise<{ tokens: Uint8Array[]; ends: number[] }>;
  encode(prompt: string): Promise<number[]>;
  logits(tokens: readonly number[]): Promise<Float32Array>;
}

export interface Call {
  name: keyof Calls;
  argument: unknown;
}

/** In bytes, over the files begun so far. */
export interface Progress {
  loaded: number;
  total: number;
}

/** Calls are answered in their order. */
export type Reply = { result: unknown } | { error: string } | { progress: Progress };
