/** One reply in the making. A host runs the model, and hands over each row of logits. */

import { HOST_ENDINGS } from "../adapters/host-options.js";
import { type Logprob, logprobOf } from "../adapters/logprobs.js";
import * as check from "../check.js";
import { refuse, SamplerError } from "../error.js";
import type { Format, Guide } from "../grammar/format.js";
import { allOptions } from "../options.js";
import { CALL_OPTIONS } from "../request.js";
import { createSampler, type Sampler } from "../sampler.js";
import { more } from "../stages.js";
import type { Decoder } from "../stops/speller.js";
import { Stops } from "../stops/stops.js";
import type { CallOptions, LogitsArray, Seed } from "../types.js";
import { fromGenerationConfig, limitOf, type Plan } from "./config.js";
import type { FinishReason, GenerateOptions, Reply } from "./types.js";

/** What a host knows of its model and of one call. */
export interface Model {
  /** A tokenizer or a `Vocabulary`. */
  tokenizer: { eos_token_id?: unknown; size?: number; isEnd?(token: number): boolean };
  config: unknown;
  /** How many tokens it can hold. */
  context: number;
  /** The keys of a generation config that the host applies to the logits itself. */
  masks: string[];
  /** What the new tokens follow, and what the model was asked. An encoder makes them differ. */
  prompt: number[];
  input: number[];
  warnings: string[];
}

const OWN_OPTIONS = [
  ...HOST_ENDINGS,
  ...["stop", "format", "onText", "signal", "logprobs", "top_logprobs", "generation_config"],
  ...["step", "tokenizer"],
];

const STEP_OPTIONS = CALL_OPTIONS.filter((option) => option !== "allow" && option !== "draft");

/** A call's options, with their names checked and their format compiled. */
export type Given = check.Fields & { format?: Format };

/** A host may have `others`. */
export async function optionsOf(options: unknown, others: string[]): Promise<Given> {
  // Before anything can throw, so that a refused schema is never an unhandled rejection.
  const format = (await (Object(options) as check.Fields).format) as Format | undefined;
  if (format !== undefined && !("guide" in Object(format))) {
    check.expected("format", "what schema(), tools() or gbnf() makes", format);
  }
  const known = new Set([...OWN_OPTIONS, "suppress_tokens", ...others, ...allOptions()]);
  return { ...check.fields(options, "options", [...known], "", more.hint), format };
}

/** One token, several or none. */
export const idsOf = (ids: unknown, option = "eos_token_id") => [
  ...check.tokens(typeof (ids ??= []) === "object" ? ids : [ids], option),
];

/** Runs a part that has its own name for `option`, so that a refusal has the caller's. */
function blaming<T>(option: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof SamplerError) || error.code === "not_loaded") throw error;
    refuse(option, error.message.replace(/^\w+: /, ""), error.code);
  }
}

export class Generation {
  readonly tokens: number[] = [];
  ends: number[] = [];
  limit = 0;
  plan!: Plan;
  reason: FinishReason | undefined;

  readonly #model: Model;
  readonly #options: GenerateOptions;
  readonly #owned: { dispose(): void }[] = [];
  #seed!: Seed;
  #sampler!: Sampler;
  #stops!: Stops;
  #format: Format | undefined;
  #guide: Guide | undefined;
  /** Reads the model's own log-probabilities, with no draw that could change the text. */
  #reader: Sampler | undefined;
  readonly #logprobs: Logprob[] = [];
  #forced: number[] = [];
  /** How many of `tokens` the sampler has; undefined until it has the prompt. */
  #accepted: number | undefined;
  #text = "";

  private constructor(model: Model, options: Given) {
    [this.#model, this.#options] = [model, options];
  }

  /** Lets `drive` take a generation to its end, and frees all that it held. */
  static async run(
    model: Model,
    options: Given,
    drive: (generation: Generation) => Promise<void>,
  ): Promise<Reply> {
    const generation = new Generation(model, options);
    try {
      await generation.#prepare(options);
      if (!generation.isDone()) await drive(generation);
      return await generation.#finish();
    } finally {
      for (const object of generation.#owned) object.dispose();
    }
  }

  isDone(): boolean {
    if (this.#options.signal?.aborted) this.reason ??= "abort";
    return this.reason !== undefined;
  }

  /** Adds the tokens that the format leaves no choice about, unless their logits are wanted. */
  skip(): number[] {
    const start = this.tokens.length;
    while (!this.#reader && !this.isDone() && this.#nextForced() !== undefined) {
      this.#add(this.#takeForced());
    }
    return this.tokens.slice(start);
  }

  /** Picks the next token, and adds it. */
  step(logits: LogitsArray): number {
    const { step = {}, top_logprobs = 0 } = this.#options;
    const token = this.#pick(logits, step);
    const { scale, zero_point, format, vocabulary } = step;
    const logprob = this.#reader?.sampleAnd(
      logits,
      (_, candidates) => logprobOf(token, candidates, top_logprobs),
      { scale, zero_point, format, vocabulary },
    );
    if (logprob) this.#logprobs.push(logprob);
    this.#add(token);
    return token;
  }

  #own<Owned extends { dispose(): void }>(object: Owned): Owned {
    this.#owned.push(object);
    return object;
  }

  async #prepare(given: Given): Promise<void> {
    const { tokenizer, context, masks, prompt, input } = this.#model;
    if (!("decode" in Object(tokenizer) || "speller" in Object(tokenizer))) {
      check.expected("tokenizer", "a tokenizer or a Vocabulary", tokenizer);
    }
    const { generation_config = this.#model.config, onText, signal, logprobs = false } = given;
    const config = (generation_config ?? {}) as check.Fields;
    if (check.typeName(config) !== "Object")
      check.expected("generation_config", "an object", config);
    if (onText !== undefined) check.callable(onText, "onText");
    if (signal !== undefined) check.flag((signal as AbortSignal | null)?.aborted, "signal.aborted");
    if (given.step !== undefined) check.fields(given.step, "step", STEP_OPTIONS, "step.");
    if (given.top_logprobs !== undefined) {
      check.whole(given.top_logprobs, "top_logprobs");
      if (!logprobs) refuse("top_logprobs", "give logprobs: true as well");
    }

    const usualEnds = () => [...idsOf(config.eos_token_id), ...idsOf(tokenizer.eos_token_id)];
    this.ends = [...new Set("eos_token_id" in given ? idsOf(given.eos_token_id) : usualEnds())];
    this.limit = limitOf({ ...config, ...given }, prompt.length, context);
    this.#seed = (given.seed ?? crypto.getRandomValues(new Uint32Array(1))[0]) as Seed;
    const keys = [...allOptions(), ...masks, "suppress_tokens"];
    const sampling = Object.entries(given).filter(
      ([key]) => keys.includes(key) && !OWN_OPTIONS.includes(key),
    );
    const known = { ends: () => this.#everyEnd(), limit: this.limit, input };
    this.plan = fromGenerationConfig(config, Object.fromEntries(sampling), masks, known);
    if (!this.ends.length && !tokenizer.isEnd && !("eos_token_id" in given)) {
      this.plan.warnings.push("no end token is known; give eos_token_id");
    }
    this.#sampler = this.#own(await createSampler({ ...this.plan.sampler, seed: this.#seed }));
    if (check.flag(logprobs, "logprobs")) {
      this.#reader = this.#own(await createSampler({ do_sample: false }));
    }

    let strings = [given.stop ?? config.stop_strings ?? []].flat() as string[];
    this.#format = given.format;
    if (this.#format) {
      const reason = "a stop could cut the format short";
      if (strings.length && given.stop) refuse("stop", `${reason}; give only one of them`);
      if (strings.length) this.plan.warnings.push(`stop_strings has no effect, as ${reason}`);
      strings = [];
      this.#guide = this.#own(await this.#format.guide(tokenizer, this.ends));
      const { position, table } = this.#guide;
      const stray = this.ends.find((token) => !table.is_end(token));
      if (stray !== undefined)
        refuse("eos_token_id", `make the Vocabulary with ${stray} as an end`);
      blaming("max_new_tokens", () => {
        position.set_limit(this.limit);
      });
      for (const { pointer, message } of this.#format.warnings) {
        this.plan.warnings.push(`the schema at "${pointer}": ${message}`);
      }
    }
    const texts = (this.#guide ?? tokenizer) as Decoder;
    const before = prompt.slice(-1).filter((token) => token >= 0);
    this.#stops = this.#own(blaming("stop", () => new Stops(texts, { strings, prompt: before })));
  }

  /** A `Vocabulary` has end tokens of its own, which take a walk over it to list. */
  #everyEnd(): number[] {
    const { tokenizer } = this.#model;
    const own = [...Array(tokenizer.size ?? 0).keys()].filter((token) => tokenizer.isEnd?.(token));
    return [...new Set([...this.ends, ...own])];
  }

  #nextForced(): number | undefined {
    if (!this.#forced.length) this.#forced = [...(this.#guide?.position.forced_tokens() ?? [])];
    return this.#forced[0];
  }

  #takeForced(): number {
    const token = this.#forced.shift() as number;
    this.#guide?.position.accept(token);
    return token;
  }

  #pick(logits: LogitsArray, step: CallOptions): number {
    const forced = this.#nextForced();
    if (forced !== undefined && logits[forced] !== -Infinity) return this.#takeForced();
    this.#forced = [];
    if (this.#accepted === undefined) {
      // Models that see images mark their places with ids that are negative, or have no logit.
      const size = step.vocabulary ?? logits.length;
      this.#sampler.accept(this.#model.prompt.filter((token) => token >= 0 && token < size));
      this.#sampler.endPrompt();
    }
    for (const token of this.tokens.slice(this.#accepted)) this.#sampler.accept(token);
    this.#accepted = this.tokens.length;
    const { ban } = this.plan;
    const call = ban.length ? { ...step, ban: [...ban, ...Array.from(step.ban ?? [])] } : step;
    const sample = (allow?: Uint32Array) => this.#sampler.sample(logits, { ...call, allow });
    return this.#guide ? this.#guide.follow(this.#guide.position, logits, sample)[0] : sample();
  }

  #add(token: number): void {
    const table = this.#guide?.table;
    const isFull = this.tokens.push(token) >= this.limit;
    if (
      this.ends.includes(token) ||
      (table?.is_end(token) ?? this.#model.tokenizer.isEnd?.(token))
    ) {
      const { masks, sampler } = this.plan;
      const closesAtLimit = table || "forced_eos_token_id" in { ...masks, ...sampler };
      this.reason = isFull && closesAtLimit ? "length" : "end";
      return;
    }
    // Special tokens add no text, but a format's tags must be there to be parsed.
    const name = table?.name(token);
    const isTag = name && this.#format?.tags.some((tag) => tag.includes(name));
    this.#show(isTag ? this.#stops.flush() + name : this.#stops.push(token));
    if (this.#stops.matched) this.reason = "stop";
    else if (isFull) this.reason = "length";
  }

  #show(text: string): void {
    this.#text += text;
    if (text) this.#options.onText?.(text);
  }

  async #finish(): Promise<Reply> {
    // Half a character, where the text was cut off, is decoded as U+FFFD.
    const rest = this.#stops.flush();
    this.#show(this.reason === "end" ? rest : rest.replace(/\uFFFD+$/, ""));
    // Without a reason of ours, the host has ended the text by a rule of its own.
    const finish_reason = this.#stops.matched ? "stop" : (this.reason ?? "abort");
    return {
      text: this.#text,
      ...(finish_reason === "abort" ? {} : await this.#format?.parse(this.#text)),
      finish_reason,
      seed: this.#seed,
      tokens: this.tokens,
      ...(this.#reader && { logprobs: this.#logprobs }),
      warnings: [...this.#model.warnings, ...this.plan.warnings],
    };
  }
}
