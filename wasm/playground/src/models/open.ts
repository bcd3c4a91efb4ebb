/** Opens a model's files with transformers.js, one at a time, so that a fault has a file's name. */

import * as host from "@huggingface/transformers";
import { Vocabulary } from "picosampler/grammar";
import { messageOf } from "../problem.js";
import { WEIGHTS } from "../settings.js";
import type { Files } from "./files.js";
import type { Facts } from "./protocol.js";
import { Reader } from "./reader.js";

/** To transformers.js, every model is a local one of this name. */
const NAME = "model";

/** What architectures call the length of their context. */
const CONTEXT_KEYS = ["max_position_embeddings", "n_positions", "max_seq_len", "seq_length"];

export interface Opened {
  tokenizer: host.PreTrainedTokenizer;
  model: host.PreTrainedModel;
  facts: Facts;
}

/** Has transformers.js read from `files`. Returns the paths that it will have asked for. */
function redirect(files: Files): string[] {
  const { env } = host;
  // The site's own copy of the runtime, in place of one from a CDN.
  const runtime = (type: string) => new URL(`ort-wasm-simd-threaded.${type}`, location.href).href;
  Object.assign(env.backends.onnx.wasm as object, {
    wasmPaths: { mjs: runtime("mjs"), wasm: runtime("wasm") },
  });
  Object.assign(env, { allowLocalModels: true, allowRemoteModels: false, localModelPath: "/" });
  Object.assign(env, { useBrowserCache: false, useWasmCache: false });
  const asked: string[] = [];
  env.fetch = async (url) => {
    const path = String(url).slice(`/${NAME}/`.length);
    asked.push(path);
    const file = await files.find(path);
    return new Response(file, { status: file ? 200 : 404 });
  };
  return asked;
}

/** Replaces a library's exception, which goes to the console, with the page's words. */
export const blame =
  (words: (exception: string) => string) =>
  (error: unknown): never => {
    console.error(error);
    throw new Error(words(messageOf(error)));
  };

async function parse(path: string, file?: Blob): Promise<Record<string, unknown>> {
  try {
    return { ...(JSON.parse((await file?.text()) ?? "{}") as object) };
  } catch {
    throw new Error(`${path} is damaged: it is not JSON, or was cut short.`);
  }
}

function weightsFault(exception: string, file: string): string {
  if (/model type/i.test(exception)) {
    return "The “model_type” in config.json is no causal language model that transformers.js has.";
  }
  if (/no available backend/.test(exception)) return "The site’s onnxruntime did not start.";
  if (/alloc|memory/i.test(exception)) return `${file} does not fit in this tab’s memory.`;
  return `${file} is damaged or cut short, or is not for this runtime.`;
}

export async function open(files: Files): Promise<Opened> {
  const asked = redirect(files);
  const config = await parse("config.json", await files.need("config.json"));
  for (const path of ["tokenizer_config.json", "tokenizer.json"]) {
    await parse(path, await files.need(path));
  }
  const generation = "generation_config.json";
  const generation_config = {
    ...config,
    ...(await parse(generation, await files.find(generation))),
  };

  const tokenizer = await host.AutoTokenizer.from_pretrained(NAME).catch(
    blame(() => "tokenizer.json is no tokenizer that transformers.js can read."),
  );
  tokenizer.chat_template ??= await (await files.find("chat_template.jinja"))?.text();
  using vocabulary = await Vocabulary.fromTokenizer(tokenizer, { generation_config }).catch(
    blame((exception) => `tokenizer.json cannot be used (${exception}).`),
  );

  const dtype = files.origin.weights;
  const { file } = WEIGHTS[dtype];
  await files.need(file);
  const model = await host.AutoModelForCausalLM.from_pretrained(NAME, { dtype, device: "wasm" })
    // Large weights go on in further files.
    .catch(async (error: unknown) => {
      for (const path of asked) if (path.startsWith(file)) await files.need(path);
      return blame((exception) => weightsFault(exception, file))(error);
    });
  await new Reader(model)
    .logits([0], [])
    .catch(blame(() => `${file} does not run as the model that config.json describes.`));

  const ids = Array.from({ length: vocabulary.size }, (_, token) => token);
  const sizes = { ...config, ...(config.text_config as object) };
  const facts = {
    tokens: ids.map((token) => {
      const special = vocabulary.name(token);
      return special === undefined ? vocabulary.bytes(token) : { special };
    }),
    ends: ids.filter((token) => vocabulary.isEnd(token)),
    context: CONTEXT_KEYS.map((key) => sizes[key]).find((size) => typeof size === "number"),
    hasChatTemplate: Boolean(tokenizer.chat_template),
  };
  return { tokenizer, model, facts };
}
