// picosampler/schema, under models that would never keep to a format by themselves.

import assert from "node:assert/strict";
import { test } from "node:test";
import { z } from "zod";
import { generateWith } from "../../pkg/generate.js";
import { Grammar } from "../../pkg/grammar.js";
import { anyObject, choice, schema, SchemaError, tools } from "../../pkg/schema.js";
import { babble, CALL, id, scripted, spell, START, tokenizer } from "./toy.mjs";

const write = (forward, options) => generateWith(forward, [START], { tokenizer, ...options });

/** The replies of a babbling model, for several seeds and limits. */
async function* replies(format, least = 40) {
  for (let seed = 0; seed < 12; seed++) {
    const max_new_tokens = least + 5 * seed;
    const reply = await write(babble, { format, seed, top_k: 0, max_new_tokens });
    assert.ok(reply.tokens.length <= max_new_tokens);
    yield reply;
  }
}

const Pet = z.object({
  name: z.string().min(1),
  age: z.int().min(0).max(30),
  kind: z.enum(["cat", "dog"]).optional(),
});

test("JSON is valid and finished within the limit, from Zod, an object or a text", async () => {
  const plain = z.toJSONSchema(Pet);
  for (const source of [Pet, plain, `\uFEFF${JSON.stringify(plain, null, 1)}\r\n`]) {
    for await (const { text, value } of replies(schema(source))) {
      assert.deepEqual(value, Pet.strict().parse(JSON.parse(text)));
    }
  }
});

test("a pattern, a choice and any object", async () => {
  for await (const { value } of replies(schema(/[a-c]{2,}-\d+/i), 6)) {
    assert.match(value, /^[a-c]{2,}-\d+$/i);
  }
  const chosen = new Set();
  for await (const { value } of replies(choice(["€ yes", "no"]))) chosen.add(value);
  assert.deepEqual([...chosen].sort(), ["no", "€ yes"]);
  for await (const { value } of replies(anyObject())) assert.equal(value.constructor, Object);
});

test("a Standard Schema's transforms apply, and its own checks are reported", async () => {
  const doubled = z.object({ n: z.literal(4).transform((n) => 2 * n), d: z.string().default("x") });
  const options = { whitespace: 0 };
  const logit_bias = { [id("}")]: 1 };
  const reply = await write(babble, { format: schema(doubled, options), logit_bias });
  assert.deepEqual(reply.value, { n: 8, d: "x" });
  const odd = z.object({ n: z.literal(4).refine(async (n) => n % 2, "must be odd") });
  await assert.rejects(write(babble, { format: schema(odd, options), logit_bias }), {
    code: "invalid_output",
    message: /"\/n": must be odd/,
    cause: '{"n":4}',
  });
});

test("thinking comes before the answer, however its tag is spelt", async () => {
  const format = await schema(z.boolean(), { after: "</think>" });
  for (const tag of [spell("</think>"), [id("</think>")]]) {
    const reply = await write(scripted([...spell("hm"), ...tag, ...spell(" true")]), { format });
    assert.deepEqual([reply.reasoning, reply.value, reply.text], ["hm", true, "hm</think> true"]);
  }
  for await (const { value } of replies(format, 16)) assert.equal(typeof value, "boolean");
});

const TOOLS = [
  { name: "say", parameters: z.object({ text: z.string() }) },
  { type: "function", function: { name: "wait", description: "Does nothing" } },
];

test("tool calls are read out of the text, even with a tag inside a string", async () => {
  const text = '}</tool_call>\\"';
  const call = (name, values) => `<tool_call>${JSON.stringify({ name, arguments: values })}`;
  const whole = `So ${call("say", { text })}</tool_call> and ${call("wait", {})} </tool_call>.`;
  const reply = await write(scripted(spell(whole)), { format: tools(TOOLS), logprobs: true });
  assert.equal(reply.content, "So  and .");
  assert.deepEqual(reply.tool_calls, [
    { name: "say", arguments: { text } },
    { name: "wait", arguments: {} },
  ]);
});

test("a call that has begun is finished, after a special token and with no end tag", async () => {
  const format = tools(TOOLS, { begin: "[CALL]", end: "" });
  const { tool_calls } = await write(scripted([CALL]), { format, max_new_tokens: 60 });
  assert.equal(tool_calls.length, 1);
  for await (const reply of replies(tools(TOOLS, { begin: "", end: "", required: true }))) {
    assert.ok(reply.tool_calls.length > 0 && !reply.content.trim(), reply.text);
  }
});

test("a format is a grammar's table, with warnings", async () => {
  const format = await schema({ type: "string", format: "rhyme" });
  assert.deepEqual(
    format.warnings.map(({ pointer }) => pointer),
    ["/format"],
  );
  const { warnings } = await write(babble, { format, max_new_tokens: 3 });
  assert.deepEqual(warnings, [`the schema at "/format": ${format.warnings[0].message}`]);
  for (const source of [format, format.table]) {
    const grammar = new Grammar(source, tokenizer);
    assert.deepEqual([grammar.allows(id('"')), grammar.allows(id("1"))], [true, false]);
  }
  await assert.rejects(format.parse('"cut'), { code: "invalid_output" });
});

test("what cannot be followed is refused, with its place", async () => {
  const nested = { properties: { a: { $ref: "https://example.com/a" } }, required: ["a"] };
  await assert.rejects(schema(nested), SchemaError);
  await assert.rejects(schema(nested), { code: "invalid_schema", pointer: "/properties/a/$ref" });
  for (const source of [/(a)\1/, "{", z.date(), { maximum: NaN }, { items: Pet }, { const: /a/ }]) {
    await assert.rejects(schema(source), { code: "invalid_schema" });
  }
  for (const [option, call] of Object.entries({
    schema: () => schema(7),
    whitespace: () => schema({}, { whitespace: 256 }),
    after: () => schema(/a/, { after: "x" }),
    texts: () => choice("ab"),
    tools: () => tools(TOOLS[0]),
  })) {
    await assert.rejects(call, { name: "SamplerError", option });
  }
});
