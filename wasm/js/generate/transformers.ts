/** The one call on transformers.js, whose own loop runs the model. It does not import that package. */

import { force } from "../adapters/force.js";
import { HOST_ENDINGS, HOST_MASKS, HOST_SAMPLING_OFF } from "../adapters/host-options.js";
import { processorList } from "../adapters/processor-list.js";
import * as check from "../check.js";
import { expected, type Fields, typeName } from "../check.js";
import { refuse } from "../error.js";
import { needsFull } from "../later.js";
import { allOptions } from "../options.js";
import { Generation, type Given, idsOf, optionsOf } from "./generation.js";
import { pause } from "./pause.js";
import type { GenerateOptions, Reply, Unstoppable } from "./types.js";

/** A text to continue, a chat, or the tensors that a tokenizer or a processor has made of one. */
export type Input = string | readonly { role: string; content?: unknown }[] | object;

export interface TransformersOptions<
  Parsed extends object = object,
> extends GenerateOptions<Parsed> {
  /** Needed with a model that comes without its pipeline. */
  tokenizer?: object;
  /** Values for the chat template, such as `{ enable_thinking: false }`. */
  template?: object;
  /** Passed on to the model's `generate`, such as `past_key_values` or a `logits_processor`. */
  host?: object;
}

interface Tensor {
  readonly data: ArrayLike<unknown>;
  readonly dims: number[];
}

/** The parts of the host's tokenizer and model that are used. */
interface Tokenizer {
  (text: string, options: object): Fields;
  apply_chat_template(messages: unknown, options: object): Fields;
  chat_template?: unknown;
  add_bos_token?: boolean;
  add_eos_token?: boolean;
  eos_token_id?: unknown;
}

interface HostModel {
  config: Fields & {
    decoder?: Fields;
    text_config?: Fields;
    prefix?: string | null;
    task_specific_params?: Record<string, { prefix?: string } | undefined> | null;
  };
  generation_config?: Fields | null;
  generate(options: object): Promise<unknown>;
  forward(inputs: unknown): Promise<unknown>;
}

/** One reply comes back, and with it no cache that would have to be freed. */
const ONE_REPLY = { num_beams: 1, num_return_sequences: 1, return_dict_in_generate: false };

/** The host checks none of its masks, and skips some wrong ones. */
function maskOf(key: string, value: unknown): unknown {
  if (value === undefined) return null;
  if (key === "bad_words_ids") return check.list(value, key, (ids) => [...check.tokens(ids, key)]);
  if (key === "guidance_scale") return check.real(value, key);
  return /suppress|_eos_/.test(key) ? idsOf(value, key) : check.whole(value, key);
}

/** Refuses what `drive` would replace, or the host ignore, among the values that it is handed. */
function checkForHost(values: unknown, option: string): Fields {
  if (typeName(values) !== "Object") expected(option, "an object", values);
  const ours = [...allOptions(), ...HOST_MASKS, ...HOST_ENDINGS, "generation_config"];
  for (const key in values as Fields) {
    const name = `${option}.${key}`;
    if (ours.includes(key) || needsFull(key)) refuse(name, "give it among the other options");
    if (key in ONE_REPLY) refuse(name, "one reply comes back; for more, use addSampler");
  }
  return values as Fields;
}

function encodeChat(chat: unknown[], tokenizer: Tokenizer, given: Given, warnings: string[]) {
  const template: Fields = { tools: given.format?.tools, ...(given.template as object) };
  if (!chat.length) refuse("input", "the chat is empty; give a message");
  if (!chat.every((message) => "role" in Object(message))) {
    refuse("input", "give one text, or messages that each have a role; addSampler takes batches");
  }
  const sources = [template.chat_template, tokenizer.chat_template].filter(Boolean);
  if (!sources.length) {
    refuse("input", "the model has no chat template; give a text, or template.chat_template");
  }
  if (template.tools && !JSON.stringify(sources).includes("tools")) {
    warnings.push("the chat template does not show tools; describe them in a message");
  }
  const usual = { add_generation_prompt: true, return_dict: true };
  return tokenizer.apply_chat_template(chat, { ...usual, ...template });
}

/** As the host's pipelines do, each of which has a `task`. */
function encodeText(text: string, tokenizer: Tokenizer, { config }: HostModel, task = "") {
  if (!config.is_encoder_decoder) {
    const add_special_tokens = !!tokenizer.add_bos_token || !!tokenizer.add_eos_token;
    return tokenizer(text, { add_special_tokens });
  }
  const prefix = (config.task_specific_params?.[task]?.prefix ?? "") + (config.prefix ?? "");
  return tokenizer(prefix + text, { add_special_tokens: true });
}

function checkTensors(input: unknown): Fields {
  const hasTensor = Object.values(Object(input) as Fields).some((it) => "dims" in Object(it));
  if (!hasTensor) expected("input", "a text, an array of messages or tensors", input);
  return checkForHost(input, "input");
}

const shapeOf = ({ config }: HostModel) => ({
  ...config,
  ...config.decoder,
  ...config.text_config,
});

/** Older models have no generation config, and keep such keys in `config.json`. */
function configOf(model: HostModel): Fields {
  const { generation_config } = model;
  const keys = [...allOptions(), ...HOST_MASKS, ...HOST_ENDINGS];
  const old = Object.entries(shapeOf(model)).filter(([key]) =>
    generation_config ? key === "eos_token_id" : keys.includes(key) || needsFull(key),
  );
  return { ...Object.fromEntries(old), ...generation_config };
}

/** Runs the host's loop, in which `generation` picks each token and says when to stop. */
async function drive(model: HostModel, options: Fields, generation: Generation): Promise<void> {
  // Throwing through the host would leak its cache, which may be on a GPU.
  let thrown: [unknown] | undefined;
  const pick = (_: unknown, logits: Tensor) => {
    const row = logits.data as Float32Array;
    try {
      if (!generation.isDone()) force(row, generation.step(row));
    } catch (error) {
      thrown = [error];
    }
    return logits;
  };
  const { logits_processor = [], stopping_criteria = [], ...rest } = options;
  const criteria =
    Symbol.iterator in Object(stopping_criteria) ? stopping_criteria : [stopping_criteria];
  const forward = async (inputs: unknown) => (await pause(), model.forward(inputs));
  await (Object.create(model, { forward: { value: forward } }) as HostModel).generate({
    ...rest,
    ...Object.fromEntries(HOST_MASKS.map((key) => [key, maskOf(key, generation.plan.masks[key])])),
    ...HOST_SAMPLING_OFF,
    ...ONE_REPLY,
    max_new_tokens: generation.limit,
    eos_token_id: generation.ends,
    logits_processor: processorList([...(logits_processor as object[])], pick),
    stopping_criteria: [...(criteria as object[]), () => [!!thrown || generation.isDone()]],
  });
  if (thrown) throw thrown[0];
}

/**
 * Writes a reply with a pipeline of transformers.js, or with its model and a `tokenizer`. The
 * model's generation config applies, under the options given.
 */
export function generate<Parsed extends object = object>(
  pipeline: object,
  input: Input,
  options?: Unstoppable<TransformersOptions<Parsed>>,
): Promise<Reply & Parsed>;
export function generate<Parsed extends object = object>(
  pipeline: object,
  input: Input,
  options: TransformersOptions<Parsed>,
): Promise<Reply & Partial<Parsed>>;
export async function generate(
  pipeline: object,
  input: Input,
  options: TransformersOptions = {},
): Promise<Reply> {
  const given = await optionsOf(options, ["template", "host", ...HOST_MASKS]);
  const parts = Object(pipeline) as { model?: HostModel; tokenizer?: Tokenizer; task?: string };
  const model = (parts.model ?? parts) as HostModel;
  const tokenizer = (given.tokenizer ?? parts.tokenizer) as Tokenizer | undefined;
  if (!("generate" in model)) expected("pipeline", "a pipeline or a model", pipeline);
  if (!tokenizer) refuse("tokenizer", "a model without its pipeline needs one");
  const host = checkForHost(given.host ?? {}, "host");
  if (given.template && !Array.isArray(input)) refuse("template", "only a chat goes through it");

  const warnings: string[] = [];
  const inputs = Array.isArray(input)
    ? encodeChat(input, tokenizer, given, warnings)
    : typeof input === "string"
      ? encodeText(input, tokenizer, model, parts.task)
      : checkTensors(input);
  const ids = inputs.input_ids as Tensor | undefined;
  if (ids && ids.dims[0] !== 1) refuse("input", "give one at a time; addSampler takes batches");
  const asked = Array.from(ids?.data ?? [], Number);
  if (ids && !asked.length) refuse("input", "it has no tokens; give some text");
  const [config, shape]: [Fields, Fields] = [configOf(model), shapeOf(model)];
  const start = config.decoder_start_token_id ?? shape.decoder_start_token_id ?? 0;
  const prompt = model.config.is_encoder_decoder ? [Number(start)] : asked;
  const positions = shape.max_position_embeddings ?? shape.n_ctx ?? shape.n_positions;
  const context = Number(positions ?? Infinity);
  const known = { tokenizer, config, context, masks: HOST_MASKS, prompt, input: asked, warnings };
  return Generation.run(known, given, (it) => drive(model, { ...inputs, ...host }, it));
}
