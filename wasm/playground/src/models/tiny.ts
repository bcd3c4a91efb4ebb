/** The firmware's model, from its own WebAssembly module. */

import { Vocabulary } from "picosampler/grammar";
import instantiate, * as wasm from "../../../generated/tiny-model.js";
import type { Opening } from "../settings.js";
import { fetchAsset, type Model } from "./model.js";

export interface TinyModel extends Model {
  opening: Opening;
}

export async function loadTiny(): Promise<TinyModel> {
  await instantiate({ module_or_path: fetchAsset("tiny-model.wasm") });
  const { vocabulary, end, history, prompt, seed, length } = wasm.facts();
  const tokens = Array.from({ length: vocabulary }, (_, token) => wasm.token_bytes(token));
  const lanes = [new wasm.Reader(), new wasm.Reader()] as const;
  return {
    vocabulary: await Vocabulary.fromTokens(tokens, { eos_token_id: end }),
    ends: [end],
    history,
    opening: { prompt, seed: String(seed), length },
    encode: ({ prompt: text }) => Promise.resolve({ tokens: [...wasm.encode(text)], text }),
    logits: ({ prompt, written, lane }) =>
      Promise.resolve(lanes[lane].logits(Uint32Array.from([...prompt, ...written]))),
  };
}
