/** A whole reply in one call. */

export type { Logprob } from "../adapters/logprobs.js";
export { type Forward, type ForwardOptions, generateWith } from "./forward.js";
export { generate, type Input, type TransformersOptions } from "./transformers.js";
export type { FinishReason, GenerateOptions, Reply } from "./types.js";
