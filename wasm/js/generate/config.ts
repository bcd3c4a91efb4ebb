/**
 * A model's generation config, with a call's options laid over it. Its keys are a sampler's options,
 * so this needs none of `picosampler/settings`, which a test holds it equal to.
 */

import { HOST_ENDINGS } from "../adapters/host-options.js";
import * as check from "../check.js";
import { refuse } from "../error.js";
import { FULL_ADVICE, lacks, needsFull } from "../later.js";
import { allOptions, optionsOf, resolve } from "../options.js";
import { type Link, NAMES } from "../stages.js";

/** As a transformers.js pipeline has it. */
const USUAL_LIMIT = 256;

/** Keys that say nothing about which token comes next. */
const INERT =
  /^(_|output_|return_|cache_)|_version$|^(pad|bos|decoder_start)_token_id$|^(use_cache|length_penalty|early_stopping|renormalize_logits|remove_invalid_values)$/;

/** Keys that are off at 1. The others are off at 0, or when empty. */
const FACTOR = /^num_|repetition_penalty$|_scale$|^(top|typical)_p$/;

function isOff(key: string, value: unknown): boolean {
  if (key.endsWith("_id")) return false;
  if (typeof value === "object") return !Object.keys(value as object).length;
  return FACTOR.test(key) ? value === 1 : !value;
}

const rank = (stage: string) => NAMES.indexOf(stage);

/** From the first cut on, stages only shape a draw. transformers skips them when it is greedy. */
const shapesDraw = (stage: string) => rank(stage) >= rank("top_n_sigma");

const isForDraws = (key: string) =>
  key === "mirostat" || NAMES.some((stage) => shapesDraw(stage) && optionsOf(stage).includes(key));

/** transformers divides by the temperature before it cuts. */
function inTransformersOrder(chain: Link[]): Link[] {
  const place = ({ stage }: Link) =>
    /temperature|smoothing/.test(stage) ? 0.5 : +shapesDraw(stage);
  return chain.sort((a, b) => place(a) - place(b));
}

export interface Plan {
  /** For `createSampler`. */
  sampler: check.Fields;
  /** The masks that the host is to apply. */
  masks: check.Fields;
  ban: number[];
  warnings: string[];
}

/** What a generation has worked out, and some stages need. */
export interface Known {
  ends: () => number[];
  limit: number;
  input: number[];
}

/** `given` holds only sampling options. The keys of `hostMasks` are left to the host. */
export function fromGenerationConfig(
  config: check.Fields,
  given: check.Fields,
  hostMasks: string[],
  { ends, limit, input }: Known,
): Plan {
  const plan: Plan = { sampler: {}, masks: {}, ban: [], warnings: [] };
  // A call that gives a temperature wants a draw, even from a model that is greedy by itself.
  const asksDraw = Object.keys(given).some((key) => given[key] !== null && isForDraws(key));
  const draws = given.do_sample ?? (asksDraw || !!config.do_sample);
  const isOwnChain = !!given.chain;
  const options = plan.sampler;
  if (!isOwnChain) Object.assign(options, draws ? { top_k: 50 } : { do_sample: false });
  for (const [key, value] of Object.entries({ ...config, ...given })) {
    const isGiven = key in given;
    if (value === null || value === undefined || HOST_ENDINGS.includes(key)) continue;
    if (hostMasks.includes(key)) plan.masks[key] = value;
    else if (key === "suppress_tokens") plan.ban = [...check.tokens(value, key)];
    else if (isGiven) options[key] = value;
    else if (key === "do_sample" || key === "stop_strings" || INERT.test(key)) continue;
    else if (isOff(key, value) && key !== "top_k" && key !== "temperature") continue;
    else if (needsFull(key)) plan.warnings.push(`${key} has no effect; ${FULL_ADVICE}`);
    else if (!allOptions().includes(key)) plan.warnings.push(`${key} has no effect`);
    else if (!isOwnChain && (draws || !isForDraws(key))) options[key] = value;
  }
  // As in transformers, a count of new tokens replaces that of all.
  if ("min_new_tokens" in plan.masks) delete plan.masks.min_length;
  if ("forced_eos_token_id" in options) options.max_new_tokens = limit;
  if (lacks("eos_token_id", options)) options.eos_token_id = ends();
  if (lacks("encoder_input_ids", options)) options.encoder_input_ids = input;
  if (isOwnChain) return plan;

  if ("repetition_penalty" in options) options.repeat_last_n ??= "all";
  options.chain = inTransformersOrder(resolve(options)[0]);
  return plan;
}

/**
 * The most new tokens that the settings and the model's `context` allow. As in transformers, a
 * model's `max_new_tokens` wins over a call's `max_length`.
 */
export function limitOf(settings: check.Fields, prompt: number, context: number): number {
  const roomIn = (total: number, name: string, advice: string) =>
    total > prompt
      ? total - prompt
      : refuse("input", `it has ${prompt} tokens but ${name} is ${total}; ${advice}`);
  const room = roomIn(context, "the model's context", "shorten it");
  const { max_new_tokens = null, max_length = null } = settings;
  if (max_new_tokens !== null) {
    return Math.min(check.whole(max_new_tokens, "max_new_tokens", check.MAX_U32, 1), room);
  }
  if (max_length === null) return Math.min(USUAL_LIMIT, room);
  const total = check.whole(max_length, "max_length");
  return Math.min(roomIn(total, "max_length", "give max_new_tokens"), room);
}
