/**
 * Feeds a text to a model of transformers.js, and remembers its keys and values.
 *
 * Activations in 8 bits are scaled over all the tokens that are read together. So every text is
 * read in the same pieces, or its logits would depend on the edits that led to it.
 */

import * as host from "@huggingface/transformers";

/** A run makes logits for each token that it reads, which for a whole prompt can be gigabytes. */
const PIECE = 128;

export class Reader {
  #promptLength = 0;
  #tokens: readonly number[] = [];
  #cache?: host.DynamicCache;
  /** The logits that follow the prompt. */
  #first = new Float32Array();

  constructor(readonly model: host.PreTrainedModel) {}

  async logits(prompt: readonly number[], written: readonly number[]): Promise<Float32Array> {
    const tokens = [...prompt, ...written];
    const differs = tokens.findIndex((token, at) => token !== this.#tokens[at]);
    const shared = differs < 0 ? tokens.length : differs;
    const isKnown = prompt.length === this.#promptLength && shared >= prompt.length;
    if (isKnown && !written.length) return this.#first;
    if (!isKnown || !this.#rewind(Math.min(shared, tokens.length - 1))) await this.#begin(prompt);
    let row = this.#first;
    while (this.#tokens.length < tokens.length) {
      row = await this.#read(tokens.slice(0, this.#tokens.length + 1));
    }
    return row;
  }

  async #begin(prompt: readonly number[]): Promise<void> {
    [this.#promptLength, this.#tokens, this.#cache] = [prompt.length, [], undefined];
    while (this.#tokens.length < prompt.length) {
      this.#first = await this.#read(prompt.slice(0, this.#tokens.length + PIECE));
    }
  }

  /** Forgets all but the first tokens. It cannot if the model has more state than attention's. */
  #rewind(length: number): boolean {
    if (length === this.#tokens.length) return true;
    const parts = Object.entries(this.#cache ?? {});
    const isAttention = ([name, { dims }]: (typeof parts)[number]) =>
      name.startsWith("past_key_values.") && dims.length === 4 && dims[2] === this.#tokens.length;
    if (!parts.every(isAttention)) return false;
    const cut = parts.map(([name, part]) => [name, part.slice(null, null, [0, length])] as const);
    this.#cache = new host.DynamicCache(Object.fromEntries(cut));
    this.#tokens = this.#tokens.slice(0, length);
    return true;
  }

  /** Reads on to the end of `tokens`, by one step of `generate`, which knows each architecture. */
  async #read(tokens: readonly number[]): Promise<Float32Array<ArrayBuffer>> {
    const ids = BigInt64Array.from(tokens, BigInt);
    const input_ids = new host.Tensor("int64", ids, [1, tokens.length]);
    let row = new Float32Array();
    const capture = (_: unknown, logits: host.Tensor) => {
      row = Float32Array.from(logits.data as Float32Array);
      return logits;
    };
    const output = (await this.model.generate({
      input_ids,
      attention_mask: host.ones_like(input_ids),
      ...(this.#cache && { past_key_values: this.#cache }),
      max_new_tokens: 1,
      return_dict_in_generate: true,
      do_sample: false,
      repetition_penalty: 1,
      no_repeat_ngram_size: 0,
      logits_processor: [capture] as never,
    })) as { past_key_values: host.DynamicCache };
    [this.#tokens, this.#cache] = [tokens, output.past_key_values];
    return row;
  }
}
