// distilgpt2, through the real transformers.js and onnxruntime-web.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { env, pipeline } from "@huggingface/transformers";
import * as ort from "onnxruntime-web";
import { generate, generateWith } from "../../pkg/generate.js";
import { init, Sampler } from "../../pkg/index.js";
import { lastRow } from "../../pkg/onnxruntime.js";
import { schema } from "../../pkg/schema.js";
import { withSampler } from "../../pkg/transformers.js";

const PROMPT = "Once upon a time, there was";
const END = 50256;

assert.ok(
  process.env.MODELS,
  "set MODELS to the folder that holds distilgpt2, as cargo xtask does",
);
Object.assign(env, { localModelPath: process.env.MODELS, allowRemoteModels: false });
const session_options = { intraOpNumThreads: 1 };
const generator = await pipeline("text-generation", "distilgpt2", {
  dtype: "fp32",
  session_options,
});
const { model, tokenizer } = generator;
tokenizer.pad_token = tokenizer.eos_token;
tokenizer.pad_token_id = END;
await init();

const ours = (options, adapter) => withSampler(new Sampler(options), adapter);

async function write(options, prompts = PROMPT) {
  const output = await generator(prompts, { max_new_tokens: 8, ...options });
  return output.flat().map(({ generated_text }) => generated_text);
}

const greedy = await write({ do_sample: false });

test("top_p takes effect, where the host ignores its own", async () => {
  const hot = { temperature: 3, top_p: 0.001 };
  assert.notDeepEqual(await write({ do_sample: true, ...hot }), greedy);
  assert.deepEqual(await write(ours({ ...hot, seed: 1 })), greedy);
  assert.notDeepEqual(await write(ours({ ...hot, top_p: 0.9, seed: 1 })), greedy);
});

test("the seed takes effect, where the host ignores its own", async () => {
  const theirs = { do_sample: true, temperature: 3, seed: 1 };
  assert.notDeepEqual(await write(theirs), await write(theirs));
  const first = await write(ours({ seed: 1 }));
  assert.deepEqual(await write(ours({ seed: 1 })), first);
  assert.notDeepEqual(await write(ours({ seed: 2 })), first);
  assert.deepEqual(await write({ ...ours({ seed: 1 }), do_sample: true }), first);
});

test("one adapter serves call after call, and calls at the same time", async () => {
  const options = { seed: 3, repetition_penalty: 1.5, mirostat: 2 };
  const reused = ours(options);
  const texts = [await write(reused), await write(reused, "The sea")];
  assert.deepEqual(texts[1], await write(ours(options), "The sea"));
  assert.deepEqual(await Promise.all([write(reused), write(reused, "The sea")]), texts);
  const unseeded = ours({ temperature: 3 });
  assert.notDeepEqual(await write(unseeded), await write(unseeded));
});

test("each row of a padded batch is what its prompt and its seed give alone", async () => {
  const [prompts, options] = [[PROMPT, "The sea", PROMPT], { top_k: 20, repetition_penalty: 1.5 }];
  const histories = [];
  const sample = (sampler, logits, row) => {
    histories[row] ??= sampler.history;
    return sampler.sample(logits);
  };
  const batch = await write(ours({ ...options, seed: 10 }, { pad_token_id: END, sample }), prompts);
  assert.deepEqual(
    histories,
    prompts.map((prompt) => tokenizer.encode(prompt)),
  );
  for (const [row, prompt] of prompts.entries()) {
    assert.deepEqual([batch[row]], await write(ours({ ...options, seed: 10 + row }), prompt));
  }
  assert.notEqual(batch[0], batch[2]);
});

test("generate() emits the tokens sampled, and the prompt counts for the penalties", async () => {
  const [inputs, sampled] = [tokenizer("one two one two one two one two"), []];
  const sample = (sampler, logits) => sampled[sampled.push(sampler.sample(logits)) - 1];
  const options = ours({ do_sample: false, no_repeat_ngram_size: 1 }, { sample });
  const [ids] = (await model.generate({ ...inputs, max_new_tokens: 6, ...options })).tolist();
  const [prompt, written] = [ids.slice(0, 8).map(Number), ids.slice(8).map(Number)];
  assert.deepEqual(written, sampled);
  assert.deepEqual(
    written.filter((token) => prompt.includes(token)),
    [],
  );
});

ort.env.wasm.numThreads = 1;
const file = readFileSync(join(process.env.MODELS, "distilgpt2/onnx/model.onnx"));
const session = await ort.InferenceSession.create(file);

/** The model's output for a whole text, by onnxruntime-web. */
async function run(ids) {
  const row = (map) => new ort.Tensor("int64", ids.map(map), [1, ids.length]);
  const noPast = new ort.Tensor("float32", [], [1, 12, 0, 64]);
  const { logits } = await session.run({
    ...Object.fromEntries(session.inputNames.map((name) => [name, noPast])),
    input_ids: row((id) => id),
    attention_mask: row(() => 1),
    position_ids: row((_, position) => position),
  });
  return logits;
}

test("onnxruntime-web's last row gives the host's greedy token", async () => {
  const ids = tokenizer.encode(PROMPT);
  const token = new Sampler({ do_sample: false }).sample(lastRow(await run(ids)));
  assert.equal(token, tokenizer.encode(greedy[0])[ids.length]);
});

test("the one call streams the host's greedy text up to a stop, and a seed replays it", async () => {
  const whole = greedy[0].slice(PROMPT.length);
  const [stop, pieces] = [whole.slice(12, 17), []];
  const options = { max_new_tokens: 8, onText: (piece) => pieces.push(piece) };
  const reply = await generate(generator, PROMPT, { ...options, stop });
  const expected = whole.slice(0, whole.indexOf(stop));
  assert.deepEqual(
    [reply.text, pieces.join(""), reply.finish_reason],
    [expected, expected, "stop"],
  );
  const hot = { ...options, temperature: 2 };
  const { seed, text } = await generate(model, PROMPT, { ...hot, tokenizer });
  assert.equal((await generate(generator, PROMPT, { ...hot, seed })).text, text);
});

test("the one call writes the same value over onnxruntime-web as over the host", async () => {
  const format = schema({ type: "array", items: { type: "integer" }, minItems: 2 });
  const options = { format, max_new_tokens: 8, temperature: 1, seed: 1, logprobs: true };
  const seen = [];
  const forward = (unseen) => (seen.push(...unseen), run(seen));
  const own = await generateWith(forward, tokenizer.encode(PROMPT), { ...options, tokenizer });
  const hosted = await generate(generator, PROMPT, options);
  assert.ok(own.value.length >= 2 && own.value.every(Number.isInteger), own.text);
  assert.deepEqual([own.value, own.tokens], [hosted.value, hosted.tokens]);
  assert.ok(Math.abs(own.logprobs[0].logprob - hosted.logprobs[0].logprob) < 1e-2);
});
