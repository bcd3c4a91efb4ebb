// The one call, over forward passes that need no model.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Tensor } from "onnxruntime-web";
import { generateWith } from "../../pkg/generate.js";
import { gbnf } from "../../pkg/grammar.js";
import { LogitsBuffer } from "../../pkg/index.js";
import { babble, END, id, scripted, SIZE, spell, START, tokenizer } from "./toy.mjs";

const write = (forward, options) => generateWith(forward, [START], { tokenizer, ...options });

test("text streams with no part of a stop, and no half character", async () => {
  const script = [...spell("a"), SIZE - 2, SIZE - 1, id("\nUs"), id("!"), id("\nUs"), id("er: so")];
  const pieces = [];
  const onText = (piece) => pieces.push(piece);
  const reply = await write(scripted(script), { stop: "\nUser:", onText });
  assert.deepEqual(pieces, ["a", "€", "\nUs!"]);
  assert.deepEqual([reply.text, reply.finish_reason, reply.tokens], ["a€\nUs!", "stop", script]);
});

test("it says why it finished, and shows what it held back", async () => {
  const ended = await write(scripted(spell("ab")), { stop: ["bc"] });
  assert.deepEqual([ended.text, ended.finish_reason, ended.tokens.at(-1)], ["ab", "end", END]);
  const cut = await write(scripted(spell("abc")), { stop: ["bc"], max_new_tokens: 2 });
  assert.deepEqual([cut.text, cut.finish_reason], ["ab", "length"]);
  const named = await write(scripted([id("a"), START, id("b")]), { stop: "<s>" });
  assert.deepEqual([named.text, named.finish_reason], ["a", "stop"]);
});

test("the seed replays an unseeded call, with or without log-probabilities", async () => {
  const options = { temperature: 1, max_new_tokens: 12 };
  const [first, second] = [await write(babble, options), await write(babble, options)];
  assert.notDeepEqual(first.tokens, second.tokens);
  const again = await write(babble, { ...options, seed: first.seed, logprobs: true });
  assert.deepEqual(again.tokens, first.tokens);
});

test("log-probabilities are the model's, when greedy and for forced tokens too", async () => {
  const row = new Float32Array(SIZE).fill(-Infinity);
  Object.assign(row, { [id("a")]: Math.log(0.6), [id("b")]: Math.log(0.3), [END]: Math.log(0.1) });
  const options = { temperature: 0, logprobs: true, top_logprobs: 2 };
  const { logprobs } = await write(() => row, { ...options, format: gbnf('root ::= "b" [ab]') });
  const rounded = ({ token, logprob }) => [token, +Math.exp(logprob).toFixed(3)];
  const [a, b] = [
    [id("a"), 0.6],
    [id("b"), 0.3],
  ];
  assert.deepEqual(logprobs.map(rounded), [b, a, [END, 0.1]]);
  assert.deepEqual(logprobs[0].top.map(rounded), [a, b]);
});

test("a timer can abort a model that never yields, and the text so far comes back", async () => {
  const controller = new AbortController();
  const onText = () => setTimeout(() => controller.abort());
  const format = gbnf("root ::= [a-z]+");
  const options = { signal: controller.signal, onText, format, max_new_tokens: 1e6 };
  const { finish_reason, text } = await write(babble, options);
  assert.deepEqual([finish_reason, text.length > 0], ["abort", true]);
  const forward = scripted([]);
  assert.equal((await write(forward, options)).finish_reason, "abort");
  assert.deepEqual(forward.calls, []);
});

test("forced tokens take no forward pass of their own", async () => {
  const forward = scripted([]);
  const reply = await write(forward, { format: gbnf('root ::= "ok " [xy] " done"') });
  assert.equal(reply.text, "ok x done");
  assert.deepEqual(forward.calls, [[START, ...spell("ok ")], spell("x done")]);
});

test("the generation config applies, under the call's options", async () => {
  const generation_config = {
    ...{ eos_token_id: [id("c")], stop_strings: "z", max_length: 4, num_beams: 3 },
    ...{ suppress_tokens: [id("!")], transformers_version: "5.0", typical_p: 1 },
  };
  const run = (text, more) => write(scripted(spell(text)), { generation_config, ...more });
  const summary = ({ text, finish_reason }) => `${text}/${finish_reason}`;
  assert.equal(summary(await run("abc")), "ab/end");
  assert.equal(summary(await run("az")), "a/stop");
  assert.equal(summary(await run("aaaaa")), "aaa/length");
  assert.equal(summary(await run("azaaa", { max_new_tokens: 4, stop: [] })), "azaa/length");
  assert.ok(!(await run("!")).text.includes("!"));
  assert.deepEqual((await run("a")).warnings, ["num_beams has no effect"]);
});

test("a forward pass may give onnxruntime's output, or integers with a scale", async () => {
  const output = new Tensor("float32", new Float32Array(2 * SIZE), [1, 2, SIZE]);
  output.data[id("x")] = output.data[SIZE + id("y")] = 9;
  assert.equal((await write(async () => output, { max_new_tokens: 2 })).text, "yy");
  const bytes = Int8Array.from(output.data.subarray(0, SIZE));
  const options = { max_new_tokens: 1, step: { scale: 0.5 }, logprobs: true };
  assert.equal((await write(() => bytes, options)).text, "x");
});

test("memory stays flat, also over calls that fail", async () => {
  const options = { temperature: 1, max_new_tokens: 3, logprobs: true };
  await write(babble, options);
  const probe = new LogitsBuffer(1);
  await write(babble, options);
  const before = probe.array.buffer.byteLength;
  const broken = () => assert.fail("the model's own error");
  for (let call = 0; call < 50; call++) {
    await write(babble, options);
    await assert.rejects(write(broken, options), /the model's own error/);
  }
  assert.equal(probe.array.buffer.byteLength, before);
});

test("wrong options are named before the model runs", async () => {
  const format = gbnf('root ::= "abcd"');
  for (const [option, options] of [
    ["maxTokens", { maxTokens: 3 }],
    ["top_p", { top_p: 2 }],
    ["max_new_tokens", { max_new_tokens: 0 }],
    ["format", { format: { type: "object" } }],
    ["stop", { format, stop: "b" }],
    ["max_new_tokens", { format, max_new_tokens: 4 }],
    ["stop", { stop: [7] }],
    ["stop", { stop: "a".repeat(257) }],
    ["step.allow", { step: { allow: new Uint32Array(4) } }],
    ["tokenizer", { tokenizer: Promise.resolve(tokenizer) }],
    ["top_logprobs", { top_logprobs: 2 }],
    ["signal.aborted", { signal: new AbortController() }],
    ["tokenizer", { tokenizer: undefined }],
  ]) {
    await assert.rejects(write(assert.fail, options), { name: "SamplerError", option });
  }
});

test("as in transformers, any max_new_tokens wins over max_length, and null lifts it", async () => {
  const count = async (generation_config, options) =>
    (await write(babble, { generation_config, temperature: 1, ...options })).tokens.length;
  assert.equal(await count({ max_new_tokens: 5 }, { max_length: 3 }), 5);
  assert.equal(await count({ max_length: 9 }, { max_length: 3 }), 2);
  assert.equal(await count({ max_length: 1 }, { max_new_tokens: 4 }), 4);
  assert.equal(await count({ max_new_tokens: 5 }, { max_length: 3, max_new_tokens: null }), 2);
  await assert.rejects(count({ max_length: 1 }), /max_length is 1; give max_new_tokens/);
});

test("a null does not turn sampling on", async () => {
  const { tokens } = await write(babble, { temperature: null, max_new_tokens: 9 });
  assert.deepEqual(tokens, Array(9).fill(START));
});

test("text that is cut off does not end in half a character", async () => {
  const script = [id("a"), SIZE - 2, SIZE - 1];
  assert.equal((await write(scripted(script), { max_new_tokens: 2 })).text, "a");
  const forward = scripted(script);
  const signal = {
    get aborted() {
      return forward.calls.length > 1;
    },
  };
  const { text, tokens } = await write(forward, { signal });
  assert.deepEqual([text, tokens.length], ["a", 2]);
});

test("a call may suppress tokens, and is told which settings need the later stages", async () => {
  const options = { suppress_tokens: spell("a"), generation_config: { min_new_tokens: 3 } };
  const { text, warnings } = await write(scripted(spell("ab")), options);
  assert.equal(text, "");
  assert.deepEqual(warnings, ['min_new_tokens has no effect; import "picosampler/full" for it']);
});

test("a tokenizer that names no end token gets a warning", async () => {
  const options = { tokenizer: { decode: () => "" }, max_new_tokens: 1 };
  const { warnings } = await write(babble, options);
  assert.deepEqual(warnings, ["no end token is known; give eos_token_id"]);
  assert.deepEqual((await write(babble, { ...options, eos_token_id: [] })).warnings, []);
});
