// Special tokens: their names, and which of them end a sequence.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Grammar, Stops, Vocabulary } from "../../pkg/grammar.js";
import { allowedIds, dataFile, readJson } from "./data.mjs";

const ends = (vocabulary) =>
  Array.from({ length: vocabulary.size }, (_, id) => id).filter((id) => vocabulary.isEnd(id));

/** A byte-level tokenizer of these texts, and then these special tokens. */
const tokenizer = (texts, names) => ({
  model: { vocab: Object.fromEntries(texts.map((text, id) => [text, id])) },
  decoder: { type: "ByteLevel" },
  added_tokens: names.map((content, at) => ({ id: texts.length + at, content, special: true })),
});

test("stops, grammars and bias keys find a special token by its name", async () => {
  const names = ["<|im_start|>", "<|im_end|>"];
  const texts = ["Sure", ".", "user"];
  for (const vocabulary of [
    await Vocabulary.fromTokenizer(tokenizer(texts, names)),
    await Vocabulary.fromTokens([...texts, ...names.map((special) => ({ special }))], {
      eos_token_id: 4,
    }),
  ]) {
    const stops = new Stops(vocabulary, { strings: ["im_start", "<|im_start|>"] });
    assert.equal([0, 1, 3, 2].map((token) => stops.push(token)).join(""), "Sure.");
    assert.deepEqual(stops.matched, { list: "strings", index: 1 });
    const grammar = new Grammar('root ::= <|im_start|> "user"', vocabulary);
    assert.deepEqual(allowedIds(grammar.mask()), [3]);
    assert.deepEqual(vocabulary.encode("<|im_start|>user"), [3, 2]);
    assert.deepEqual([vocabulary.name(3), vocabulary.name(2)], ["<|im_start|>", undefined]);
    assert.equal(vocabulary.bytes(3).length, 0);
  }
});

test("Gemma ends a turn as well as a text, and gpt-oss goes on after its reasoning", async () => {
  const gemma = { ...tokenizer(["</s>"], ["<eos>", "<end_of_turn>"]), eos_token_id: 1 };
  assert.deepEqual(ends(await Vocabulary.fromTokenizer(gemma)), [1, 2]);
  const harmony = readJson(dataFile("harmony.tokenizer.json"));
  assert.deepEqual(ends(await Vocabulary.fromTokenizer(harmony)), [3, 4, 6]);
});

test("the generation config's end tokens join the defaults, and eos_token_id replaces them", async () => {
  const own = { ...tokenizer(["a"], ["<x>", "<y>", "<z>"]), eos_token_id: 1 };
  const generation_config = { eos_token_id: [1, 3], do_sample: true };
  const endsWith = async (...given) => ends(await Vocabulary.fromTokenizer(...given));
  assert.deepEqual(await endsWith(own, { generation_config }), [1, 3]);
  assert.deepEqual(await endsWith({ tokenizer: own, model: { generation_config } }), [1, 3]);
  assert.deepEqual(await endsWith(own, { generation_config: null }), [1]);
  assert.deepEqual(await endsWith(own, { generation_config, eos_token_id: 2 }), [2]);
  await assert.rejects(endsWith(own, { generation_config: "{}" }), { option: "generation_config" });
});
