// With picosampler/full, the one call gives the later stages what they need.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createSampler } from "../../pkg/full.js";
import { generateWith } from "../../pkg/generate.js";
import { addSampler } from "../../pkg/transformers.js";
import { END, id, scripted, spell, START, tokenizer } from "./toy.mjs";

const write = (text, options, prompt = [START]) =>
  generateWith(scripted(spell(text)), prompt, { tokenizer, ...options });

test("a config's lengths and lists act, with the end tokens and the limit filled in", async () => {
  const generation_config = { min_new_tokens: 3, bad_words_ids: [spell("ab")] };
  const longer = await write("ab", { generation_config });
  assert.deepEqual([longer.tokens.length, longer.tokens.at(-1), longer.warnings], [4, END, []]);
  assert.notEqual(longer.tokens[1], id("b"));
  const forced = { forced_bos_token_id: id("x"), forced_eos_token_id: END, max_length: 4 };
  const { text, finish_reason } = await write("abcde", { generation_config: forced });
  assert.deepEqual([text, finish_reason], ["xb", "length"]);
});

test("a chain of the caller's gets the end tokens too", async () => {
  const chain = [{ stage: "min_new_tokens", n: 3 }, { stage: "greedy" }];
  assert.equal((await write("a", { chain })).tokens.length, 4);
});

test("addSampler hands the call's end tokens to a stage that needs them", async () => {
  const options = { length_ramp_start: 0, length_ramp_factor: 2, eos_token_id: END };
  let chain;
  const sample = (own) => ((chain = own.chain), END);
  const added = addSampler(options, await createSampler(), { sample });
  added.logits_processor[0]([[1n]], { data: new Float32Array(2), dims: [1, 2] });
  assert.deepEqual([chain[0].end_tokens, added.eos_token_id], [[END], END]);
});

test("the prompt is the encoder's input, and a step may lend the tokens' texts", async () => {
  const { tokens } = await write(
    "a",
    { encoder_no_repeat_ngram_size: 1, max_new_tokens: 1 },
    spell("a"),
  );
  assert.notEqual(tokens[0], id("a"));
  const { text } = await write("no", { banned_strings: ["no"], step: { texts: tokenizer } });
  assert.equal(text, "n");
});
