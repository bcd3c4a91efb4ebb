// transformers.js's own generate(), on a model whose forward pass gives a fixed row.

import assert from "node:assert/strict";
import { test } from "node:test";
import { GPT2LMHeadModel, PreTrainedTokenizer, Tensor } from "@huggingface/transformers";
import { generate } from "../../pkg/generate.js";
import { constrain, gbnf, Grammar, Vocabulary } from "../../pkg/grammar.js";
import { createSampler, LogitsBuffer } from "../../pkg/index.js";
import { tools } from "../../pkg/schema.js";
import { Stops } from "../../pkg/stops.js";
import { addSampler, withSampler } from "../../pkg/transformers.js";

const PIECES = ["<unk>", "</s>", "<s>", "▁a", "▁b", "c", "<0xE2>", "<0x82>", "<0xAC>", "▁", "a"];
const [END, START, A, B, C] = [1, 2, 3, 4, 5];

/** SentencePiece's, with byte fallback. */
const tokenizer = new PreTrainedTokenizer(
  {
    added_tokens: [END, START].map((id) => ({ id, content: PIECES[id], special: true })),
    normalizer: { type: "Replace", pattern: { String: " " }, content: "▁" },
    pre_tokenizer: null,
    post_processor: null,
    decoder: {
      type: "Sequence",
      decoders: [
        { type: "Replace", pattern: { String: "▁" }, content: " " },
        { type: "ByteFallback" },
        { type: "Fuse" },
        { type: "Strip", content: " ", start: 1, stop: 0 },
      ],
    },
    model: {
      ...{ type: "BPE", unk_token: "<unk>", byte_fallback: true, merges: ["▁ a"] },
      vocab: Object.fromEntries(PIECES.map((piece, id) => [piece, id])),
    },
  },
  { eos_token: "</s>" },
);
const vocabulary = await Vocabulary.fromTokenizer(tokenizer);

/** It likes `▁a`, then `▁b`, then `c`. */
function modelWith(generation_config = {}, more = {}) {
  const row = PIECES.map((_, id) => ({ [A]: 3, [B]: 2, [C]: 1 })[id] ?? -9);
  const config = { model_type: "gpt2", max_position_embeddings: 50, ...more };
  return Object.assign(new GPT2LMHeadModel(config, {}, { generation_config }), {
    prepare_inputs_for_generation: (_ids, inputs) => inputs,
    _update_model_kwargs_for_generation: ({ model_inputs }) => model_inputs,
    forward: async () => ({ logits: new Tensor("float32", row, [1, 1, row.length]) }),
  });
}

const inputsOf = (...ids) => ({ input_ids: new Tensor("int64", ids.map(BigInt), [1, ids.length]) });

async function tokensOf(options, prompt = [START]) {
  const all = await modelWith().generate({ ...inputsOf(...prompt), eos_token_id: END, ...options });
  return all.tolist()[0].slice(prompt.length).map(Number);
}

const greedy = await createSampler({ temperature: 0 });

test("stops on a tokenizer keep spaces, wait for whole characters and see names", () => {
  const push = (options, ...tokens) => {
    const stops = new Stops(tokenizer, options);
    return [...tokens.map((token) => stops.push(token)), stops.flush(), stops.matched?.index];
  };
  assert.deepEqual(push({}, A, 6, 7, 8, B), ["a", "", "", "€", " b", "", undefined]);
  assert.deepEqual(push({ prompt: [C] }, A, 9, B, 6), [" a", " ", " b", "", "\uFFFD", undefined]);
  assert.deepEqual(push({ strings: ["x", "b<s>"] }, A, B, START, C), ["a", " ", "", "", "", 1]);
});

test("addSampler keeps the call's processors, and applies its sampling options", async () => {
  const withoutA = (_ids, logits) => ((logits.data[A] = -Infinity), logits);
  const options = { max_new_tokens: 2, logits_processor: [withoutA] };
  assert.deepEqual(await tokensOf(addSampler(options, greedy)), [B, B]);
  assert.deepEqual(await tokensOf(addSampler({ ...options, repetition_penalty: 9 }, greedy)), [
    B,
    C,
  ]);
  const hot = addSampler({ max_new_tokens: 12, temperature: 99, seed: 1 }, greedy);
  assert.ok(new Set(await tokensOf(hot)).size > 2);
  assert.deepEqual(await tokensOf(hot), await tokensOf(hot));
  assert.deepEqual(await tokensOf(addSampler({ max_new_tokens: 1 }, greedy)), [A]);
  const nested = { generation_config: { top_p: 0.5 } };
  assert.throws(() => addSampler(nested, greedy), { option: "generation_config" });
  assert.throws(() => addSampler({ top_h: 0.4 }, greedy), /top_h: import "picosampler\/full"/);
});

test("a repetition_penalty given to addSampler sees the whole text, as the host's does", async () => {
  const [options, prompt] = [{ max_new_tokens: 1, repetition_penalty: 9 }, Array(80).fill(START)];
  prompt[0] = A;
  assert.deepEqual(await tokensOf(options, prompt), [B]);
  assert.deepEqual(await tokensOf(addSampler(options, greedy), prompt), [B]);
});

test("what Whisper adds runs before ours, and only in its own call", () => {
  const list = withSampler(greedy).logits_processor;
  const [ours] = list;
  const [times, begin, again] = [1, 2, 3].map((begin_index) => ({ begin_index }));
  list.push(times);
  list.push(begin);
  for (let segment = 0; segment < 2; segment++) assert.deepEqual([...list], [times, begin, ours]);
  list.push(again);
  assert.deepEqual([...list], [again, ours]);
});

test("ids that mark an image stay out of the history", async () => {
  let history;
  const sample = (own, logits) => ((history = own.history), own.sample(logits));
  const prompt = [START, -1, -1, PIECES.length, C];
  await tokensOf({ max_new_tokens: 1, ...withSampler(greedy, { sample }) }, prompt);
  assert.deepEqual(history, [START, C]);
  const options = { tokenizer, max_new_tokens: 1 };
  assert.equal((await generate(modelWith(), inputsOf(...prompt), options)).text, " a");
});

test("a grammar lets the host force its first and last tokens, and outranks min_length", async () => {
  const bart = { forced_bos_token_id: START, forced_eos_token_id: END, min_length: 9 };
  const under = (text) => withSampler(greedy, { sample: constrain(new Grammar(text, vocabulary)) });
  const options = { ...bart, max_new_tokens: 4 };
  assert.deepEqual(await tokensOf({ ...options, ...under('root ::= "c"') }), [START, C, END]);
  assert.deepEqual(await tokensOf({ ...options, ...under('root ::= "ccc"') }), [START, C, C, END]);
  const format = gbnf('root ::= "c" " a"* " b"');
  const own = { tokenizer, format, max_new_tokens: 5 };
  const reply = await generate(modelWith(bart), inputsOf(START), own);
  assert.deepEqual([reply.tokens, reply.text], [[START, C, A, B, END], "c a b"]);
});

test("memory stays flat in a loop that never yields, and calls at once keep their places", async () => {
  const sampler = await createSampler({ seed: 1, repetition_penalty: 2 });
  const grammar = new Grammar('root ::= "c" (" a" | " b"){4} "c"', vocabulary);
  const seen = new Set();
  const step = (own, logits, options) => (seen.add(own), own.sample(logits, options));
  const sample = constrain(grammar, step);
  const write = () => tokensOf(addSampler({ max_new_tokens: 9 }, sampler, { sample }));
  const expected = await write();
  assert.deepEqual(await Promise.all([write(), write(), write()]), Array(3).fill(expected));
  const probe = new LogitsBuffer(1);
  const size = () => [probe.array.buffer.byteLength, process.memoryUsage().external];
  const before = size();
  for (let call = 0; call < 200; call++) await write();
  const after = size();
  assert.equal(after[0], before[0]);
  assert.ok(after[1] - before[1] < 4e6, "200 copies of the grammar take 26 MB");
  const [first] = seen;
  assert.deepEqual(first.history, [START, ...expected.slice(0, -1)]);
  assert.equal(first.counters.samples, expected.length);
});

test("the one call shows tools to the template, and keeps within the context", async () => {
  const chat_template = "{% for tool in tools %}{{ tool.function.name }}{% endfor %}";
  let prompt;
  const logits_processor = [(ids, logits) => ((prompt ??= ids[0].map(Number)), logits)];
  const format = tools([{ name: "cc" }]);
  const options = { tokenizer, format, template: { chat_template }, host: { logits_processor } };
  const reply = await generate(modelWith(), [{ role: "user", content: "a" }], options);
  assert.deepEqual([prompt, reply.tokens.length, reply.tool_calls], [[C, C], 48, []]);
  assert.deepEqual(reply.warnings, []);
  const blind = { ...options, template: { chat_template: "a" }, max_new_tokens: 1 };
  const { warnings } = await generate(modelWith(), [{ role: "user", content: "a" }], blind);
  assert.match(warnings.join(), /does not show tools/);
});

test("an older model's config.json gives the host's masks, and names what has no effect", async () => {
  const model = modelWith(null, { bad_words_ids: [[A]], encoder_no_repeat_ngram_size: 2 });
  const { tokens, warnings } = await generate(model, "c", { tokenizer, max_new_tokens: 1 });
  assert.deepEqual(tokens, [B]);
  assert.match(warnings.join(), /^encoder_no_repeat_ngram_size has no effect; import/);
});

test("min_new_tokens replaces min_length, and an end forced by the limit is a length", async () => {
  const options = { tokenizer, min_new_tokens: 1, logit_bias: { [END]: 99 } };
  const short = await generate(modelWith({ min_length: 9 }), "c", options);
  assert.deepEqual([short.tokens, short.finish_reason], [[A, END], "end"]);
  const bart = modelWith({ forced_eos_token_id: END });
  const cut = await generate(bart, "c", { tokenizer, max_new_tokens: 3 });
  assert.deepEqual([cut.tokens, cut.finish_reason], [[A, A, END], "length"]);
});

test("a text gets the prefix of its pipeline's task", async () => {
  const task_specific_params = { summarization: { prefix: "cc" } };
  const config = { is_encoder_decoder: true, task_specific_params };
  let asked;
  const model = { config, generate: async ({ input_ids }) => (asked = input_ids.tolist()) };
  await generate({ model, tokenizer, task: "summarization" }, " a");
  assert.deepEqual(asked, [[C, C, A].map(BigInt)]);
});

test("the one call names what is wrong, and passes on what a callback throws", async () => {
  const pipeline = { model: modelWith(), tokenizer };
  for (const [option, ...call] of [
    ["pipeline", Promise.resolve(pipeline), "a"],
    ["tokenizer", modelWith(), "a"],
    ["input", pipeline, [{ role: "user", content: "a" }]],
    ["input", pipeline, ""],
    ["input", pipeline, "c".repeat(50)],
    ["input", pipeline, ["a", "c"], { template: { chat_template: "a" } }],
    ["input", pipeline, { role: "user", content: "a" }],
    ["input.top_p", pipeline, { ...inputsOf(A), top_p: 0.5 }],
    ["host.temperature", pipeline, "a", { host: { temperature: 1 } }],
    ["host.top_h", pipeline, "a", { host: { top_h: 0.4 } }],
    ["host.num_beams", pipeline, "a", { host: { num_beams: 4 } }],
    ["host.generation_config", pipeline, "a", { host: { generation_config: {} } }],
    ["min_new_tokens", pipeline, "a", { min_new_tokens: "many" }],
    ["bad_words_ids", pipeline, "a", { bad_words_ids: [A] }],
  ]) {
    await assert.rejects(generate(...call), { name: "SamplerError", option });
  }
  const onText = () => assert.fail("the page's own error");
  await assert.rejects(generate(pipeline, "a", { onText }), /the page's own error/);
});
