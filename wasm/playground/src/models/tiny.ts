/** The firmware's model, from its own WebAssembly module. */

import { Vocabulary } from "picosampler/grammar";
import instantiate, * as wasm from "../../../generated/tiny-model.js";
import type { Settings } from "../settings.js";
import { fetchAsset, type Model } from "./model.js";

export interface TinyModel extends Model {
  /** The firmware's. */
  defaults: Pick<Settings, "prompt" | "seed" | "length">;
}

export async function loadTiny(): Promise<TinyModel> {
  await instantiate({ module_or_path: fetchAsset("tiny-model.wasm") });
  const { vocabulary, end, history, prompt, seed, length } = wasm.facts();
  const tokens = Array.from({ length: vocabulary }, (_, token) => wasm.token_bytes(token));
  const reader = new wasm.Reader();
  return {
    vocabulary: await Vocabulary.fromTokens(tokens, { eos_token_id: end }),
    ends: [end],
    history,
    defaults: { prompt, seed: String(seed), length },
    encode: (text) => Promise.resolve([...wasm.encode(text)]),
    logits: (text) => Promise.resolve(reader.logits(Uint32Array.from(text))),
  };
}
