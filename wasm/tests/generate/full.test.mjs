// With picosampler/full, the one call gives the later stages what they need.

import assert from "node:assert/strict";
import { test } from "node:test";
import "../../pkg/full.js";
import { generateWith } from "../../pkg/generate.js";
import { END, id, scripted, spell, START, tokenizer } from "./toy.mjs";

const write = (text, options, prompt = [START]) =>
  generateWith(scripted(spell(text)), prompt, { tokenizer, ...options });

test("a config's lengths and lists act, with the end tokens and the limit filled in", async () => {
  const generation_config = { min_new_tokens: 3, bad_words_ids: [spell("ab")] };
  const longer = await write("ab", { generation_config });
  assert.deepEqual([longer.tokens.length, longer.tokens.at(-1), longer.warnings], [4, END, []]);
  assert.notEqual(longer.tokens[1], id("b"));
  const forced = { forced_bos_token_id: id("x"), forced_eos_token_id: END, max_length: 4 };
  assert.equal((await write("abcde", { generation_config: forced })).text, "xb");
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
