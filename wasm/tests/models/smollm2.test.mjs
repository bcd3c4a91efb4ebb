// SmolLM2-135M-Instruct in 8 bits, through the one call.

import assert from "node:assert/strict";
import { test } from "node:test";
import { env, pipeline } from "@huggingface/transformers";
import { z } from "zod";
import { generate } from "../../pkg/generate.js";
import { schema, tools } from "../../pkg/schema.js";

Object.assign(env, { localModelPath: process.env.MODELS, allowRemoteModels: false });
// Without this, onnxruntime's 8-bit products overflow on an x86 that lacks VNNI.
const session_options = { intraOpNumThreads: 1, extra: { session: { x64quantprecision: "1" } } };
const model = await pipeline("text-generation", "smollm2", { dtype: "q8", session_options });

const SEEDS = 20;
const chat = (system, user) => [
  { role: "system", content: system },
  { role: "user", content: user },
];

/** Counts the replies that `check` accepts, which must be all. It sees only the text. */
async function tally(context, messages, format, check) {
  const counts = { parsed: 0, closedByLimit: 0 };
  for (let seed = 0; seed < SEEDS; seed++) {
    const options = { format, seed, temperature: 0.8, max_new_tokens: 40 };
    const { text, finish_reason } = await generate(model, messages, options);
    try {
      check(text);
      counts.parsed++;
    } catch (error) {
      context.diagnostic(`${text}: ${error.message}`);
    }
    counts.closedByLimit += finish_reason === "length";
    if (seed < 3) context.diagnostic(JSON.stringify(text));
  }
  context.diagnostic(`${SEEDS} seeds: ${JSON.stringify(counts)}`);
  assert.equal(counts.parsed, SEEDS);
}

test("a greedy chat is the pipeline's own", async () => {
  const messages = chat("Be brief.", "What is the capital of France?");
  const [{ generated_text }] = await model(messages, { max_new_tokens: 12 });
  const { text } = await generate(model, messages, { max_new_tokens: 12 });
  assert.equal(text, generated_text.at(-1).content);
  assert.match(text, /Paris/);
});

test("under a schema", (context) => {
  const Person = z.strictObject({ name: z.string(), age: z.int().min(0).max(120) });
  const messages = chat("Answer in JSON.", "Invent a person, with a name and an age.");
  return tally(context, messages, schema(Person), (text) => Person.parse(JSON.parse(text)));
});

test("under two tools", (context) => {
  const parameters = {
    weather: z.strictObject({ city: z.string() }),
    timer: z.strictObject({ minutes: z.int().min(1) }),
  };
  const list = Object.entries(parameters).map(([name, parameters]) => ({ name, parameters }));
  const messages = chat("Call weather(city) or timer(minutes).", "Is it raining in Oslo?");
  return tally(context, messages, tools(list, { required: true, parallel: false }), (text) => {
    const call = JSON.parse(/^<tool_call>(.*)<\/tool_call>$/s.exec(text)[1]);
    parameters[call.name].parse(call.arguments);
  });
});
