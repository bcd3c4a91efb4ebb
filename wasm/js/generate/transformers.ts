/** The one call on transformers.js, whose own loop runs the model. It does not import that package. */

import { force } from "../adapters/force.js";
import { HOST_ENDINGS, HOST_MASKS, HOST_SAMPLING_OFF } from "../adapters/host-options.js";
import { processorList } from "../adapters/processor-list.js";
import { expected, type Fields, typeName } from "../check.js";
import { refuse } from "../error.js";
import { allOptions } from "../options.js";
import type { Tokens } from "../types.js";
import { Generation, type Given, optionsOf } from "./generation.js";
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
  /** Tokens that never come. */
  suppress_tokens?: Tokens;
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
  eos_token_id?: unknown;
}

interface HostModel {
  config: Fields & { text_config?: Fields };
  generation_config?: Fields | null;
  generate(options: object): Promise<unknown>;
  forward(inputs: unknown): Promise<unknown>;
}

function encode(input: unknown, tokenizer: Tokenizer, model: HostModel, given: Given) {
  if (Array.isArray(input)) {
    const template = { tools: given.format?.tools, ...(given.template as object) };
    if (!input.length) refuse("input", "the chat is empty; give a message");
    if (!tokenizer.chat_template && !("chat_template" in template)) {
      refuse("input", "the model has no chat template; give a text, or template.chat_template");
    }
    const usual = { add_generation_prompt: true, return_dict: true };
    return tokenizer.apply_chat_template(input, { ...usual, ...template });
  }
  if (given.template) refuse("template", "only a chat goes through the template");
  if (typeof input === "string") {
    // As the host's pipelines do.
    const add_special_tokens = !!(model.config.is_encoder_decoder || tokenizer.add_bos_token);
    return tokenizer(input, { add_special_tokens });
  }
  if (typeName(input) !== "Object") expected("input", "a text, messages or tensors", input);
  return input as Fields;
}

/** Older models have no generation config, and keep such keys in `config.json`. */
function configOf({ config, generation_config }: HostModel): Fields {
  const keys = generation_config ? ["eos_token_id"] : [...allOptions(), ...HOST_ENDINGS];
  const old = Object.entries({ ...config, ...config.text_config });
  return { ...Object.fromEntries(old.filter(([key]) => keys.includes(key))), ...generation_config };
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
    ...Object.fromEntries(HOST_MASKS.map((key) => [key, generation.plan.masks[key] ?? null])),
    ...HOST_SAMPLING_OFF,
    num_beams: 1,
    num_return_sequences: 1,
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
  const parts = Object(pipeline) as { model?: HostModel; tokenizer?: Tokenizer };
  const model = (parts.model ?? parts) as HostModel;
  const tokenizer = (given.tokenizer ?? parts.tokenizer) as Tokenizer | undefined;
  if (!("generate" in model)) expected("pipeline", "a pipeline or a model", pipeline);
  if (!tokenizer) refuse("tokenizer", "a model without its pipeline needs one");
  const host = (given.host ?? {}) as Fields;
  for (const key of [...allOptions(), ...HOST_MASKS, ...HOST_ENDINGS]) {
    if (key in host) refuse(`host.${key}`, "give it among the other options");
  }

  const inputs = encode(input, tokenizer, model, given);
  const ids = inputs.input_ids as Tensor | undefined;
  if (ids && ids.dims[0] !== 1) refuse("input", "give one at a time; withSampler takes batches");
  const asked = Array.from(ids?.data ?? [], Number);
  if (ids && !asked.length) refuse("input", "it has no tokens; give some text");
  const [config, shape] = [configOf(model), { ...model.config, ...model.config.text_config }];
  const start = config.decoder_start_token_id ?? shape.decoder_start_token_id ?? 0;
  const prompt = shape.is_encoder_decoder ? [Number(start)] : asked;
  const context = Number(shape.max_position_embeddings ?? shape.n_ctx ?? Infinity);
  const known = { tokenizer, config, context, masks: HOST_MASKS, prompt, input: asked };
  return Generation.run(known, given, (it) => drive(model, { ...inputs, ...host }, it));
}
