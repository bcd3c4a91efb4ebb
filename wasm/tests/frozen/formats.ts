// Schemas, patterns, choices, tools and grammars as a reply's format.

import assert from "node:assert/strict";
import { generateWith } from "picosampler/generate";
import { gbnf, Grammar, Vocabulary } from "picosampler/grammar";
import { anyObject, choice, schema, SchemaError, tools } from "picosampler/schema";
import { z } from "zod";

const ascii = Array.from({ length: 95 }, (_, code) => String.fromCharCode(32 + code));
const tokenizer = await Vocabulary.fromTokens([...ascii, { special: "<end>" }], {
  eos_token_id: 95,
});
const forward = () => new Float32Array(tokenizer.size);
const options = { tokenizer, temperature: 1, top_k: 0, seed: 1, max_new_tokens: 80 };

const Pet = z.object({ name: z.string().max(5), age: z.int().min(0).max(30) });
const pet = await generateWith(forward, [0], { ...options, format: schema(Pet) });
const age: number = pet.value.age;
assert.equal(age, Pet.parse(JSON.parse(pet.text)).age);

const thought = schema<boolean>({ type: "boolean" }, { after: "</think>", whitespace: 0 });
const { reasoning, value, text } = await generateWith(forward, [0], {
  ...options,
  format: thought,
});
assert.equal(text, `${reasoning}</think>${value}`);

const year = await generateWith(forward, [0], { ...options, format: schema(/\d{4}/) });
assert.match(year.value, /^\d{4}$/);
const chosen = await generateWith(forward, [0], { ...options, format: choice(["yes", "no"]) });
const answer: "yes" | "no" = chosen.value;
assert.match(answer, /^(yes|no)$/);
const own = await generateWith(forward, [0], { ...options, format: gbnf('root ::= "ok"') });
assert.equal(own.text, "ok");

const format = tools([{ name: "adopt", description: "Takes a pet home", parameters: Pet }], {
  begin: "<call>",
  end: "</call>",
  required: true,
  parallel: false,
});
const { tool_calls, content } = await generateWith(forward, [0], { ...options, format });
const name: "adopt" = tool_calls[0].name;
assert.deepEqual([tool_calls.length, name, content.trim()], [1, "adopt", ""]);
Pet.parse(tool_calls[0].arguments);

const object = await anyObject({ whitespace: 0 });
assert.deepEqual([await object.parse('{"a":1}'), object.warnings], [{ value: { a: 1 } }, []]);
const grammar = new Grammar(object, tokenizer);
grammar.setLimit(3);
assert.deepEqual([grammar.forcedBytes()[0], grammar.tokensLeft], ["{".charCodeAt(0), 3]);
grammar.dispose();

await assert.rejects(
  schema({ $ref: "#/nowhere" }),
  (error) => error instanceof SchemaError && error.pointer === "/$ref",
);

console.log("ok");
