/**
 * The package's public types. Settings have the ecosystem's names, in snake case.
 * Later releases may add members to the unions, so give a `switch` over one a default.
 */

import type { LogitsBuffer } from "./buffer.js";
import type { BuiltInStage, StageOptions } from "./generated/types.js";

/** A token id, from 0 to below 2²⁴. */
export type Token = number | bigint;

/** Token ids in an array or a typed array. */
export type Tokens = ArrayLike<Token>;

/** `-Infinity` bans a token, and `Infinity` forces it. The strings are their JSON forms. */
export type BiasValue = number | "inf" | "-inf";

/** What to add to some tokens' logits. */
export type Bias =
  | Readonly<Record<number, BiasValue>>
  | ReadonlyMap<Token, BiasValue>
  | readonly (readonly [Token, BiasValue])[];

/** A whole number from 0 to below 2⁶⁴. Above 2⁵³ it must be a bigint. */
export type Seed = number | bigint;

/** How many of the newest tokens a stage looks at. `"all"` and -1 mean the 4,096 remembered. */
export type HistoryWindow = number | "all";

/** A `Float16Array`, described without needing a TypeScript library that has it. */
export interface Float16Data extends ArrayBufferView, ArrayLike<number> {
  readonly [Symbol.toStringTag]: "Float16Array";
}

/** One row of logits. A `Uint16Array` holds the bits of float16; integers need a `scale`. */
export type LogitsArray =
  Float32Array | Float16Data | Uint16Array | Int8Array | Int16Array | Int32Array;

/** A row, or a buffer that holds one. */
export type Logits = LogitsArray | LogitsBuffer<LogitsArray>;

/** A token's place in a distribution. */
export interface Candidate {
  token: number;
  /** After the stages so far, temperature included. */
  logit: number;
  /** The natural logarithm of `probability`. */
  logprob: number;
  probability: number;
}

/** The tokens still in play. It answers only while the callback that was given it runs. */
export interface Candidates {
  /** How many tokens the logits cover, candidates or not. */
  vocabulary(): number;
  /** How many candidates there are, however improbable. */
  count(): number;
  /** How many tokens follow the prompt's end, if that is marked. */
  newTokens(): number | undefined;
  /** The `n` most probable, best first; among equals, the lowest ids. */
  top(n: number): Candidate[];
  get(token: Token): Candidate | undefined;
  /** In nats. */
  entropy(): number;
  /** The model's own uncertainty as cactus defines it, from 0 (certain) to 1 (uniform). */
  normalizedEntropy(): number;
  /** The same questions about the model's logits, before any mask, bias or stage. */
  raw(): Candidates;
}

/**
 * What a custom stage does to the candidates. `"adjust"` asks about every token, and `{ adjust }`
 * about those few. `"lower"` raises no logit, and asks only about the tokens that could matter. A
 * cut keeps at least the best one.
 */
export type Verdict =
  "pass" | "adjust" | "lower" | { adjust: Tokens } | { keepAtLeast: number } | { keepBest: number };

/** Each token's bytes, which are none for a special one. A `Vocabulary` will do. */
export type TokenTexts =
  readonly (string | Uint8Array)[] | { readonly size: number; bytes(token: number): Uint8Array };

/** A stage of your own. It needs `decide`, `adjust` or both. Clones of a sampler share it. */
export interface CustomStage {
  stage: "custom";
  /** For traces and errors. */
  name?: string;
  /** Without it, the verdict is `"adjust"`. */
  decide?(candidates: Candidates): Verdict;
  /** The token's new logit; NaN or `-Infinity` removes it. It may be asked more than once. */
  adjust?(token: number, logit: number): number;
  /** A token has been committed. Change state only here and in `reset`: a step may fail. */
  accept?(token: number, isNew: boolean): void;
  /** The text starts again. After `catchUp` has cut it back, all of it is then accepted anew. */
  reset?(): void;
}

/** A selector of your own. */
export interface CustomSelector {
  stage: "custom_selector";
  name?: string;
  /** Chooses a candidate. `random` draws from the step's generator, from 0 to below 1. */
  select(candidates: Candidates, random: () => number): Token;
}

/** A link of a chain. Apart from the custom ones, stages are plain JSON. */
export type Stage = BuiltInStage | CustomStage | CustomSelector;

/** Up to 16 stages in the order that they run, the last of them a selector. */
export type Chain = readonly Stage[];

/**
 * Without `chain`, the stages run in llama.cpp's order, and all that is not named is off.
 * With `chain`, the other options change the stages that it has. `adaptive_target` selects with
 * adaptive-p.
 */
export interface SamplerOptions extends StageOptions {
  chain?: Chain;
  /** The same seed gives the same tokens on every target. Without one, a random seed is drawn. */
  seed?: Seed;
  /** `false` selects the best token. */
  do_sample?: boolean;
  /** Selects with Mirostat 1 or 2. */
  mirostat?: 0 | 1 | 2;
}

/** A place in a step. */
export interface StageInfo {
  /** The stage, or a custom stage's `name`. `"input"` is what the first stage gets. */
  name: string;
  /** Its index in the chain; -1 for the input. */
  position: number;
  /** False if its values turn it off, as `top_k: 0` does. */
  active: boolean;
}

/** A token that a cheaper model proposed, for speculative decoding. */
export interface Draft {
  token: Token;
  /**
   * What it was drawn from: a probability for each id, or all of the drafter's candidates, as
   * `inspect` lists them. Without it, the token counts as certain.
   */
  distribution?: Float32Array | readonly Pick<Candidate, "token" | "logprob">[];
}

/** What holds for one call only. */
export interface CallOptions {
  /** These four replace the chain's values. The chain must have the stage. */
  temperature?: number;
  top_k?: number;
  top_p?: number;
  min_p?: number;
  /** Each of these stages replaces the chain's stages of its kind. All selectors are one kind. */
  with?: Chain;
  /** Tokens removed before any stage runs. */
  ban?: Tokens;
  /** Added on top of the sampler's own. */
  logit_bias?: Bias;
  /** For every `dry` stage, beside its own. */
  dry_sequence_breakers?: readonly Tokens[];
  /** Allows only the tokens whose bit is set: bit `token % 32` of word `token >> 5`. */
  allow?: Uint32Array;
  /** Allows only the tokens that it approves, and is asked about as few as possible. */
  mask?: (token: number) => boolean;
  /**
   * For `banned_strings`. With them a reasoning budget waits for the end of a character, and a
   * forced token that has none passes `allow` and `mask` by. Each object is read only once.
   */
  texts?: TokenTexts;
  /** For `guidance_scale`: the logits after the negative prompt, in the first row's format. */
  second_row?: Logits;
  /** Uses only the first so many logits, for a model that pads its rows. */
  vocabulary?: number;
  /** Integer logits stand for `(value - zero_point) * scale`. */
  scale?: number;
  zero_point?: number;
  /** What a `Uint16Array` holds; `"float16"` by default. */
  format?: "float16" | "bfloat16";
  /** Replaces the built-in generator. It gives numbers from 0 to below 1, as `Math.random` does. */
  random?: () => number;
  /** A fixed draw, from 0 to below 1. It serves XTC's coin too, so it is best kept for tests. */
  u?: number;
  /**
   * Verifies a draft: the call returns its token if it stands, and otherwise the replacement.
   * Either way, tokens have the distribution that they have without a draft.
   */
  draft?: Draft;
  /** Is shown the input, and then each stage's survivors. */
  observe?: (stage: StageInfo, survivors: Candidates) => void;
}

export interface InspectOptions extends Omit<CallOptions, "observe"> {
  /** How many of the most probable tokens to list; 5 by default. */
  top?: number;
  /** Whether to describe every stage too. */
  trace?: boolean;
}

export interface Distribution {
  count: number;
  /** In nats. */
  entropy: number;
  top: Candidate[];
}

/** What a stage left. For a selector, that is what it chose from. */
export interface StageTrace extends StageInfo, Distribution {
  /** The tokens of the previous entry's `top` that this stage removed. */
  removed: number[];
}

/** The sampled token, and the distribution that it came from. */
export interface Step extends Candidate, Distribution {
  /** The input and then each stage; empty unless `trace` was set. */
  trace: StageTrace[];
}

export interface InitOptions {
  /** Forces one of the two builds. By default, simd128 is used where the engine has it. */
  simd?: boolean;
  /** If it is not beside the JavaScript: its URL, a `Response`, its bytes or the compiled module. */
  wasm?: string | object;
}

export type ErrorCode =
  | "invalid_config"
  | "invalid_request"
  | "invalid_state"
  | "no_candidates"
  | "stage_failed"
  | "invalid_grammar"
  | "forbidden_token"
  | "storage_full"
  | "limit_too_small"
  | "invalid_schema"
  | "invalid_output"
  | "disposed"
  | "not_loaded"
  | "out_of_memory"
  | "internal_error";
