import { Layers } from "../../generated/settings.js";
import { expected, fields } from "../check.js";
import type { Chain, Seed } from "../types.js";
import { init } from "./load.js";
import { type Source, toText } from "./source.js";

/**
 * A llama.cpp command line, a llama.cpp or OpenAI-style request, a `generation_config.json`, or an
 * Ollama Modelfile.
 */
export type Dialect = "flags" | "request" | "transformers" | "ollama";

export interface ReadOptions {
  /** The source's dialect. By default it is told from the content. */
  dialect?: Dialect;
  /** Layers of any dialect over the source, such as a call's over a model's. The last one wins. */
  overrides?: readonly Source[];
}

export interface Settings {
  /**
   * For `createSampler`: the stages that act, in their engine's order, and the seed if any. Stages
   * that are off are left out, so give other values for those as `overrides`.
   */
  options: { chain: Chain; seed?: Seed };
  /** Stop strings. */
  stops: string[];
  /**
   * The tokens that end a text, if the settings name any. Unless a layer has `eos_token_id`, they
   * are meant beside the tokenizer's own.
   */
  end_tokens: number[];
  /** Whether to `ban` the tokens that end a text. */
  ignore_eos: boolean;
  /** The most new tokens, if there is a limit. */
  max_tokens: number | undefined;
  /** The most tokens with the prompt, if transformers' `max_length` sets the limit instead. */
  max_length?: number;
  /** The JSON Schema that the text must follow, as written. It is not in `options`: compile it. */
  json_schema?: string;
  /** The same for a GBNF grammar. */
  grammar?: string;
  /**
   * The texts that the chain's reasoning budget needs. Give their tokens to `createSampler` as
   * `reasoning_start`, `reasoning_ends` and `reasoning_message`.
   */
  reasoning_tags?: { start: string; ends: string[]; message: string };
  /** DRY's breakers as texts. They are not in `options`, which takes tokens. */
  breakers: string[];
  /**
   * Biases given by text, each for every token of its text. They are not in `options` either: give
   * their tokens as a call's `logit_bias`, which adds to the chain's list where the sampler's replaces it.
   */
  text_bias: [text: string, bias: number][];
  /** A line for the user about each setting that has no effect. */
  warnings: string[];
}

type Rest = [
  [stops: string[], breakers: string[], biased: string[], warnings: string[]],
  end_tokens: number[],
  ignore_eos: boolean,
  [max_tokens: number | null, max_length: number | null],
  [json_schema: string | null, grammar: string | null],
  [start: string[], ends: string[], message: string[]],
];

/** How many tokens a sampler remembers. */
const HISTORY = 4096;

/** The shortest decimal that rounds to this 32-bit float, as 0.1 for 0.100000001. */
function shortest(real: number): number {
  const rounded = Array.from({ length: 9 }, (_, digits) => Number(real.toPrecision(digits + 1)));
  return rounded.find((short) => Math.fround(short) === real) ?? real;
}

/**
 * Reads settings as their own engine would, with its defaults and in its order.
 *
 * @throws {@link SettingsError} for a wrong value, a misspelt key or a method that has no stage.
 */
export async function readSettings(source: Source, options: ReadOptions = {}): Promise<Settings> {
  const { dialect, overrides = [] } = fields(options, "options", ["dialect", "overrides"]);
  if (dialect !== undefined && typeof dialect !== "string") expected("dialect", "a name", dialect);
  if (!Array.isArray(overrides)) expected("overrides", "an array", overrides);
  await init();
  const layers = new Layers();
  try {
    layers.load(toText(source, "source", Layers.limit()), dialect, !overrides.length);
    for (const [nth, layer] of overrides.entries()) {
      const isLast = nth === overrides.length - 1;
      layers.load(toText(layer, "overrides", Layers.limit()), undefined, isLast);
    }
    return describe(layers);
  } finally {
    layers.free();
  }
}

function describe(layers: Layers): Settings {
  const options: Settings["options"] = { chain: JSON.parse(layers.chain()) as Chain };
  const seed = layers.seed();
  if (seed !== undefined) options.seed = seed > Number.MAX_SAFE_INTEGER ? seed : Number(seed);
  const rest = JSON.parse(layers.rest(HISTORY)) as Rest;
  const [texts, end_tokens, ignore_eos, lengths, constraints, [start, ends, message]] = rest;
  const [[stops, breakers, biased, warnings], [max_tokens, max_length]] = [texts, lengths];
  const [json_schema, grammar] = constraints;
  return {
    options,
    stops,
    end_tokens,
    ignore_eos,
    max_tokens: max_tokens ?? undefined,
    ...(max_length !== null && { max_length }),
    ...(json_schema !== null && { json_schema }),
    ...(grammar !== null && { grammar }),
    ...(options.chain.some(({ stage }) => stage === "reasoning_budget") && {
      reasoning_tags: { start: start.join(""), ends, message: message.join("") },
    }),
    breakers,
    text_bias: Array.from(layers.amounts(), (bias, nth) => [biased[nth] ?? "", shortest(bias)]),
    warnings,
  };
}
