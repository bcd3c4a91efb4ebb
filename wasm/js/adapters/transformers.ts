/** For transformers.js's `generate()` and pipelines. It does not import that package. */

import { typeName } from "../check.js";
import { refuse } from "../error.js";
import type { Sampler, Token } from "../index.js";
import { FULL_ADVICE, lacks, needsFull } from "../later.js";
import { allOptions } from "../options.js";
import {
  callable,
  expected,
  fields,
  sampler as checkSampler,
  token as checkToken,
} from "./check.js";
import { force } from "./force.js";
import { HOST_ENDINGS, HOST_MASKS, HOST_SAMPLING_OFF } from "./host-options.js";
import { override } from "./override.js";
import { Lot } from "./parking.js";
import { processorList } from "./processor-list.js";

export interface ProcessorOptions {
  /** Left padding with this token is kept out of the history, and so out of the penalties. */
  pad_token_id?: Token;
  /**
   * Samples one row in place of `sampler.sample(logits)`, to pass values for that call or to read
   * log-probabilities. `sampler` is the row's own, and its history is up to date.
   */
  sample?: (sampler: Sampler, logits: Float32Array, row: number) => number;
}

/** The part of a transformers.js `Tensor` that is used. */
export interface LogitsTensor {
  readonly data: unknown;
  readonly dims: readonly number[];
}

export type Processor = <T extends LogitsTensor>(inputIds: bigint[][], logits: T) => T;

interface Row {
  sampler: Sampler;
  padding: number;
  /** The tokens seen so far, and then the one proposed. */
  transcript: bigint[];
}

const lot = new Lot();
/** The samplers that `addSampler` made, and so no one disposes of. */
const copies = new WeakSet<Sampler>();

const continues = (rows: Row[], inputIds: bigint[][]): boolean =>
  rows.length === inputIds.length &&
  rows.every(({ transcript }, row) => transcript.join() === inputIds[row]?.join());

/**
 * A function for `logits_processor: [...]` that picks each row's token.
 *
 * Each generation runs on fresh copies of `sampler`, with the seed plus the row's number, so one
 * processor serves any number of calls, even at the same time.
 */
export function logitsProcessor(sampler: Sampler, options: ProcessorOptions = {}): Processor {
  checkSampler(sampler);
  const given = fields(options, "options", ["pad_token_id", "sample"]) as ProcessorOptions;
  const { pad_token_id, sample = (own, logits) => own.sample(logits) } = given;
  const pad = pad_token_id === undefined ? -1 : checkToken(pad_token_id, "pad_token_id");
  callable(sample, "sample");

  // The host has no hook for a new generation, but keeps one array of ids throughout each.
  const generations = new WeakMap<object, Row[]>();
  let latest: Row[] = [];
  const start = (ids: bigint[], row: number): Row => {
    if (!row) lot.parkAll();
    const own = (copies.has(sampler) ? lot.use(sampler) : sampler).forRow(row);
    own.reset();
    const padding = ids.findIndex((id) => Number(id) !== pad);
    return { sampler: own, padding: padding < 0 ? ids.length : padding, transcript: [] };
  };

  return (inputIds, logits) => {
    const { data, dims } = logits;
    const size = dims.at(-1) ?? 0;
    if (!(data instanceof Float32Array) || data.length !== size * inputIds.length) {
      expected("logits", "a float32 tensor with a row for each sequence", data);
    }
    latest =
      generations.get(inputIds) ?? (continues(latest, inputIds) ? latest : inputIds.map(start));
    generations.set(inputIds, latest);
    latest.forEach((state, row) => {
      const ids = inputIds[row] as bigint[];
      const scores = data.subarray(row * size, (row + 1) * size);
      const fresh = ids.slice(Math.max(state.padding, state.transcript.length - 1));
      // Models that see images mark their places with ids that are negative, or have no logit.
      lot.use(state.sampler).accept(fresh.filter((id) => id >= 0 && id < size));
      if (!state.transcript.length) state.sampler.endPrompt();
      const token = sample(state.sampler, scores, row);
      state.sampler.checkPreselected(token, size);
      state.transcript = [...ids, BigInt(token)];
      force(scores, token);
    });
    return logits;
  };
}

/**
 * Options to spread into `generate()` or a pipeline's call: the processor, and the host's own
 * sampling and penalties turned off, whatever the model's generation config says. The spread
 * replaces a `logits_processor` beside it, and a `temperature` has no effect: see {@link addSampler}.
 */
export function withSampler(sampler: Sampler, options?: ProcessorOptions) {
  const processor = logitsProcessor(sampler, options);
  return {
    ...HOST_SAMPLING_OFF,
    // The host takes any iterable of functions, but its types ask for a class of its own.
    logits_processor: processorList([], processor) as never,
  };
}

const isOurs = (key: string) =>
  (allOptions().includes(key) || needsFull(key)) &&
  !HOST_MASKS.includes(key) &&
  !HOST_ENDINGS.includes(key);

/**
 * A call's options with `sampler` added, and nothing lost. Their processors run before ours, and
 * their sampling options, such as `temperature` and `seed`, replace the sampler's for these calls.
 */
export function addSampler<Options extends object>(
  callOptions: Options,
  sampler: Sampler,
  options?: ProcessorOptions,
): Omit<Options, "logits_processor" | "do_sample"> & ReturnType<typeof withSampler> {
  checkSampler(sampler);
  if (typeName(callOptions) !== "Object") expected("options", "an object", callOptions);
  const { logits_processor, ...rest } = callOptions as Record<string, unknown>;
  const theirs = logits_processor ?? [];
  if (!(Symbol.iterator in Object(theirs))) expected("logits_processor", "a list", theirs);
  const nested = Object.keys(rest.generation_config ?? {}).find(isOurs);
  if (nested) refuse("generation_config", `give ${nested} beside it, where the sampler sees it`);

  const entries = Object.entries(rest).filter(([, value]) => value !== undefined);
  const ours = Object.fromEntries(entries.filter(([key, it]) => isOurs(key) && it !== null));
  const later = Object.keys(ours).find(needsFull);
  if (later) refuse(later, FULL_ADVICE, "invalid_config");
  if (rest.eos_token_id !== undefined && lacks("eos_token_id", ours)) {
    ours.eos_token_id = rest.eos_token_id;
  }
  const own = sampler.clone();
  copies.add(own);
  try {
    override(own, ours);
    const processor = logitsProcessor(lot.use(own), options);
    return {
      ...(Object.fromEntries(entries.filter(([key]) => !isOurs(key))) as Options),
      ...HOST_SAMPLING_OFF,
      logits_processor: processorList([...(theirs as object[])], processor) as never,
    };
  } catch (error) {
    own.dispose();
    throw error;
  }
}
