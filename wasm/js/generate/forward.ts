/** The loop over a forward pass of the user's own. */

import { lastRow, type OutputTensor } from "../adapters/onnxruntime.js";
import * as check from "../check.js";
import type { Vocabulary } from "../grammar/vocabulary.js";
import type { Decoder } from "../stops/speller.js";
import type { LogitsArray, Tokens } from "../types.js";
import { Generation, type Model, optionsOf } from "./generation.js";
import { pause } from "./pause.js";
import type { GenerateOptions, Reply, Unstoppable } from "./types.js";

/**
 * Runs the model on the tokens that it has not seen: first the prompt, then one token, or several
 * where a format forces them. It gives the last position's logits, or onnxruntime's whole output.
 */
export type Forward = (tokens: number[]) => Output | Promise<Output>;

type Output = LogitsArray | OutputTensor;

export interface ForwardOptions<Parsed extends object = object> extends GenerateOptions<Parsed> {
  /** A tokenizer of transformers.js, or a `Vocabulary`. */
  tokenizer: Decoder | Vocabulary;
}

/** Writes a reply to `prompt`, with a model that you run yourself, as with onnxruntime-web. */
export function generateWith<Parsed extends object = object>(
  forward: Forward,
  prompt: Tokens,
  options: Unstoppable<ForwardOptions<Parsed>>,
): Promise<Reply & Parsed>;
export function generateWith<Parsed extends object = object>(
  forward: Forward,
  prompt: Tokens,
  options: ForwardOptions<Parsed>,
): Promise<Reply & Partial<Parsed>>;
export async function generateWith(
  forward: Forward,
  prompt: Tokens,
  options: ForwardOptions,
): Promise<Reply> {
  const given = await optionsOf(options, []);
  check.callable(forward, "forward");
  const tokenizer = given.tokenizer as Model["tokenizer"];
  const ids = check.list(prompt, "prompt", (id) => check.whole(id, "prompt", 2 ** 24, -(2 ** 24)));
  const model = { tokenizer, config: {}, context: Infinity, masks: [], prompt: ids, input: ids };
  return Generation.run({ ...model, warnings: [] }, given, async (generation) => {
    for (let unseen = [...ids]; ;) {
      unseen.push(...generation.skip());
      await pause();
      if (generation.isDone()) return;
      const output = await forward(unseen);
      unseen = [generation.step(ArrayBuffer.isView(output) ? output : lastRow(output))];
    }
  });
}
