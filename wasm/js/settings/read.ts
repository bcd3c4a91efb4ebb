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

type Rest = [string[], number[], boolean, number | null, string[], [string, string][], string[]];

const real = (text: string): number => Number(text.replace("inf", "Infinity"));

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
    layers.load(toText(source, "source", Layers.limit()), dialect);
    for (const layer of overrides) layers.load(toText(layer, "overrides", Layers.limit()));
    return describe(layers);
  } finally {
    layers.free();
  }
}

function describe(layers: Layers): Settings {
  const options: Settings["options"] = { chain: JSON.parse(layers.chain()) as Chain };
  const seed = layers.seed();
  if (seed !== undefined) options.seed = seed > Number.MAX_SAFE_INTEGER ? seed : Number(seed);
  const rest = JSON.parse(layers.rest()) as Rest;
  const [stops, end_tokens, ignore_eos, max_tokens, breakers, text_bias, warnings] = rest;
  return {
    options,
    stops,
    end_tokens,
    ignore_eos,
    max_tokens: max_tokens ?? undefined,
    breakers,
    text_bias: text_bias.map(([text, bias]) => [text, real(bias)]),
    warnings,
  };
}
