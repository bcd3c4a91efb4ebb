// Grammars and stops in transformers.js, with DistilGPT2 and its own tokenizer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { env, pipeline } from "@huggingface/transformers";
import { constrain, Grammar, JSON_GRAMMAR } from "../../pkg/grammar.js";
import { stoppingCriteria, Stops, Vocabulary } from "../../pkg/grammar.js";
import { createSampler } from "../../pkg/index.js";
import { withSampler } from "../../pkg/transformers.js";
import { dataFile, readJson } from "./data.mjs";

assert.ok(process.env.MODELS, "set MODELS to the folder of distilgpt2, as cargo xtask does");
Object.assign(env, { localModelPath: process.env.MODELS, allowRemoteModels: false });

const generator = await pipeline("text-generation", "distilgpt2", { dtype: "fp32" });
const vocabulary = await Vocabulary.fromTokenizer(generator);
const sampler = await createSampler({ temperature: 0.8, top_k: 40, seed: 1 });
const SHORT = { max_new_tokens: 40, return_full_text: false };

async function write(prompts, options) {
  const outputs = await generator(prompts, { ...SHORT, ...options });
  return outputs.flat().map((output) => output.generated_text);
}

test("the tokenizer gives the bytes and the end token that the Rust tests use", () => {
  const { eos, tokens } = readJson(dataFile("gpt2-vocab.json"));
  const ids = Array.from({ length: vocabulary.size }, (_, id) => id);
  const hex = ids.map((id) => Buffer.from(vocabulary.bytes(id)).toString("hex"));
  assert.deepEqual(hex, tokens);
  assert.deepEqual(ids.filter(vocabulary.isEnd, vocabulary), eos);
});

test("a pipeline brings its generation config, and its tokenizer will do alone", async () => {
  const { tokenizer, model } = generator;
  assert.equal(model.generation_config.eos_token_id, 50256);
  assert.equal((await Vocabulary.fromTokenizer(tokenizer)).name(50256), "<|endoftext|>");
});

test("every row of every call follows the grammar to its end", async () => {
  const text = String.raw`root ::= "{\"pet\":\"" [a-z]{2,9} "\",\"age\":" [1-9] [0-9]? "}"`;
  const options = withSampler(sampler, { sample: constrain(new Grammar(text, vocabulary)) });
  const prompts = ["My pet:", "Her pet:", "His pet:"];
  const texts = await write(prompts, options);
  assert.equal(new Set(texts).size, 3);
  for (const text of texts) assert.deepEqual(Object.keys(JSON.parse(text)), ["pet", "age"]);
  assert.deepEqual(await write(prompts, options), texts);
});

test("a step of one's own gets the mask", async () => {
  const logit_bias = [[vocabulary.encode("null")[0], Infinity]];
  const step = (own, logits, options) => own.sample(logits, { ...options, logit_bias });
  const sample = constrain(new Grammar(JSON_GRAMMAR, vocabulary), step);
  assert.deepEqual(await write("Value:", withSampler(sampler, { sample })), ["null"]);
});

test("a stop inside a token ends generation, and the prompt is not searched", async () => {
  const prompt = "Once upon a time, there was";
  const [whole] = await write(prompt, withSampler(sampler));
  const stop = whole.slice(21, 27);
  const stops = new Stops(vocabulary, { strings: [prompt, stop] });
  const stopping_criteria = stoppingCriteria(stops);
  for (let call = 0; call < 2; call++) {
    const [text] = await write(prompt, { ...withSampler(sampler), stopping_criteria });
    assert.ok(text.length < whole.length / 2, text);
    assert.equal(stops.cut(text), whole.slice(0, whole.indexOf(stop)));
  }
});
