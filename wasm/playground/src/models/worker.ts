/** The only code that imports transformers.js. It gives logits, and samples nothing. */

import * as host from "@huggingface/transformers";
import { Vocabulary } from "picosampler/grammar";
import { messageOf } from "../settings.js";
import type { Call, Calls, Origin, Reply } from "./protocol.js";

const { env, Tensor } = host;
const reply = (message: Reply) => postMessage(message);

let tokenizer: host.PreTrainedTokenizer;
let model: host.PreTrainedModel;
/** The tokens that the model read last, and its keys and values for them. */
let read: { tokens: readonly number[]; cache: host.DynamicCache } | undefined;

/** Tells transformers.js where the files are, and returns the name to ask it for. */
function locate(origin: Origin): string {
  if ("hub" in origin) {
    env.remoteHost = origin.hub;
    return origin.repository;
  }
  const prefix = "/folder/";
  Object.assign(env, { allowLocalModels: true, allowRemoteModels: false, useBrowserCache: false });
  env.localModelPath = "/";
  env.fetch = (path) => {
    const file = origin.files.get(String(path).slice(prefix.length));
    const headers = { "content-length": String(file?.size ?? 0) };
    return Promise.resolve(new Response(file, { status: file ? 200 : 404, headers }));
  };
  return "folder";
}

const calls: Calls = {
  async load(origin) {
    // The site's own copy of the runtime, in place of one from a CDN.
    const runtime = (type: string) => new URL(`ort-wasm-simd-threaded.${type}`, location.href).href;
    env.useWasmCache = false;
    Object.assign(env.backends.onnx.wasm as object, {
      wasmPaths: { mjs: runtime("mjs"), wasm: runtime("wasm") },
    });

    const name = locate(origin);
    // First, since its absence has the clearest message.
    const config = await host.AutoConfig.from_pretrained(name);
    tokenizer = await host.AutoTokenizer.from_pretrained(name);
    using vocabulary = await Vocabulary.fromTokenizer(tokenizer, { eos_token_id: [] });
    model = await host.AutoModelForCausalLM.from_pretrained(name, {
      config,
      dtype: origin.dtype,
      device: "wasm",
      progress_callback(event) {
        if (event.status !== "progress_total") return;
        reply({ progress: { loaded: event.loaded, total: event.total } });
      },
    });
    const ends = model.generation_config?.eos_token_id ?? tokenizer.eos_token_id ?? [];
    const tokens = Array.from({ length: vocabulary.size }, (_, token) => vocabulary.bytes(token));
    return { tokens, ends: [ends].flat() };
  },

  encode(prompt) {
    const tokens = tokenizer.encode(prompt);
    if (!tokens.length) throw new Error("This model needs a prompt.");
    return Promise.resolve(tokens);
  },

  // One step of `generate`, which knows each architecture's inputs.
  async logits(tokens) {
    const last = read;
    read = undefined;
    const continues =
      last?.tokens.length === tokens.length - 1 && last.tokens.every((id, at) => id === tokens[at]);
    if (!continues) await last?.cache.dispose();
    const input_ids = new Tensor("int64", BigInt64Array.from(tokens, BigInt), [1, tokens.length]);
    let row = new Float32Array();
    const capture = (_: unknown, logits: host.Tensor) => {
      row = Float32Array.from(logits.data as Float32Array);
      return logits;
    };
    const output = (await model.generate({
      input_ids,
      attention_mask: host.ones_like(input_ids),
      ...(continues && { past_key_values: last.cache }),
      max_new_tokens: 1,
      return_dict_in_generate: true,
      do_sample: false,
      repetition_penalty: 1,
      no_repeat_ngram_size: 0,
      logits_processor: [capture] as never,
    })) as { past_key_values: host.DynamicCache };
    read = { tokens, cache: output.past_key_values };
    return row;
  },
};

let queue = Promise.resolve();
onmessage = ({ data: { name, argument } }: MessageEvent<Call>) => {
  queue = queue
    .then(async () => reply({ result: await calls[name](argument as never) }))
    .catch((error: unknown) => reply({ error: messageOf(error) }));
};
