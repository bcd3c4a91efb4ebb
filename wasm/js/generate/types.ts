import type { Logprob } from "../adapters/logprobs.js";
import type { Format } from "../grammar/format.js";
import type { CallOptions, SamplerOptions, Seed, Token, Tokens } from "../types.js";

/** Each is laid over the model's generation config. */
export interface GenerateOptions<Parsed extends object = object> extends SamplerOptions {
  /** The most tokens to write, the end token included. By default the model's, or else 256. */
  max_new_tokens?: number;
  /** The same with the prompt's tokens. A `max_new_tokens` wins over it, even the model's. */
  max_length?: number;
  /** Tokens that never come. */
  suppress_tokens?: Tokens;
  /** The tokens that end a text. By default the model's and the tokenizer's. */
  eos_token_id?: Token | Tokens;
  /** The text ends before the first of these. No part of one is ever shown. */
  stop?: string | readonly string[];
  /** From `picosampler/schema`, or `gbnf()`. The text is then complete within the token limit. */
  format?: Format<Parsed> | Promise<Format<Parsed>>;
  /** Is given each new piece of the text. */
  onText?: (text: string) => void;
  /** An `AbortSignal`. The call then returns what it has. */
  signal?: { readonly aborted: boolean };
  /** Whether to report the model's log-probabilities, and how many alternatives to each token. */
  logprobs?: boolean;
  top_logprobs?: number;
  /** Replaces the model's own, as a parsed `generation_config.json`. */
  generation_config?: object | null;
  /** Values for each `sample` call, such as `ban`, `mask` or the `scale` of integer logits. */
  step?: Omit<CallOptions, "allow" | "draft">;
}

/**
 * `end` is the model's end token, and `stop` a stop string. With `length` every token was used: free
 * text is then cut off, and text in a format was brought to a close. `abort` is the `signal`, or a
 * stopping criterion of the host's. Later releases may add reasons.
 */
export type FinishReason = "end" | "stop" | "length" | "abort";

export interface Reply {
  /** All that `onText` was given. */
  text: string;
  finish_reason: FinishReason;
  /** With this `seed`, the same call gives the same reply. */
  seed: Seed;
  /** The new tokens, with the one that ended the text. */
  tokens: number[];
  /** One for each of `tokens`, if they were asked for. */
  logprobs?: Logprob[];
  /** A line for each setting that had no effect, and for each of the format's `warnings`. */
  warnings: string[];
}

/** An aborted text is not parsed, so only a call without a `signal` is sure of its value. */
export type Unstoppable<Options> = Options & { signal?: undefined };
