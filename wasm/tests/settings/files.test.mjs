import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { createSampler, SamplerError } from "../../pkg/full.js";
import { readSettings, SettingsError } from "../../pkg/settings.js";

const folder =
  process.env.PICOSAMPLER_CONFIGS ?? join(import.meta.dirname, "../../../tests/data/configs");
const read = (name) => readFileSync(join(folder, name), "utf8");

/** With numbers as f32, and a `min_keep` of 0 as the 1 that it acts as. */
const plain = (chain) =>
  JSON.parse(
    JSON.stringify(chain, (key, value) => {
      if (typeof value !== "number") return value;
      return Math.fround(key === "min_keep" ? value || 1 : value);
    }),
  );

function forms(name) {
  const windows = "\ufeff" + read(name).replaceAll("\n", "\r\n");
  const utf16 = () => Buffer.from(windows, "utf16le");
  const parsed = name.endsWith(".json") ? [JSON.parse(read(name))] : [];
  return [read(name), windows, Buffer.from(windows), utf16(), utf16().swap16(), ...parsed];
}

for (const [name, expected] of Object.entries(JSON.parse(read("expected.json")))) {
  test(name, async () => {
    for (const source of forms(name)) {
      if (expected.error) {
        await assert.rejects(readSettings(source), { option: expected.error });
        continue;
      }
      // Shell, YAML and INI are not read, so these may say what to paste instead.
      const mayRefuse = /^flags-(compose|shell)-|\.ini$/.test(name);
      const { options, message } = await readSettings(source).catch((error) => error);
      if (!options) {
        assert.ok(mayRefuse && message.includes("; paste the"), message);
        continue;
      }
      assert.deepEqual(plain(options.chain), plain(expected));
      const sampler = await createSampler(options);
      assert.equal(sampler.sample(new Float32Array(3000).fill(99, 7, 8)), 7);
    }
  });
}

test("a call's values override a model's", async () => {
  const model = { do_sample: true, eos_token_id: 2, stop_strings: ["inf"], top_k: 5 };
  const call = {
    top_k: undefined,
    seed: 2n ** 60n,
    logit_bias: new Map([
      [3, -Infinity],
      ["Hi", false],
    ]),
  };
  assert.deepEqual(await readSettings(model, { overrides: [call, "-n 9 --ignore-eos"] }), {
    options: {
      chain: [
        { stage: "logit_bias", bias: [[3, "-inf"]] },
        { stage: "top_k", k: 5 },
        { stage: "dist" },
      ],
      seed: 2n ** 60n,
    },
    stops: ["inf"],
    end_tokens: [2],
    ignore_eos: true,
    max_tokens: 9,
    breakers: ["\n", ":", '"', "*"],
    text_bias: [["Hi", -Infinity]],
    warnings: [],
  });
});

test("refusals say what to change", async () => {
  await assert.rejects(readSettings({ top_k: 1 }), { needsDialect: true, message: /a dialect/ });
  const { options } = await readSettings({ top_k: 1 }, { dialect: "transformers" });
  assert.deepEqual(options, { chain: [{ stage: "greedy" }] });
  await assert.rejects(readSettings("", { dialect: "yaml" }), { option: "dialect" });
  await assert.rejects(readSettings({ prompt: "", top_p: NaN }), { option: "top_p" });
  await assert.rejects(readSettings("--tmep 1"), SettingsError);
  await assert.rejects(readSettings(" ".repeat(5 << 20)), /limit of 4194304 bytes/);
  await assert.rejects(readSettings(Uint8Array.of(0xe9)), /UTF-8/);
  await assert.rejects(readSettings(null), SamplerError);
  const cycle = {};
  cycle.self = cycle;
  await assert.rejects(readSettings(cycle), /cannot be written as JSON/);
});

test("one call turns a greedy model with beams into seeded sampling", async () => {
  const model = { eos_token_id: 2, num_beams: 4, transformers_version: "4.42.3" };
  const call = { do_sample: true, seed: 7, stop: "b", max_tokens: 9, dry_multiplier: 0.5 };
  await assert.rejects(readSettings(model, { overrides: [call] }), { option: "num_beams" });
  const settings = await readSettings(model, { overrides: [call, { num_beams: 1 }] });
  const { options, stops, max_tokens, warnings } = settings;
  assert.deepEqual([options.seed, stops, max_tokens, warnings], [7, ["b"], 9, []]);
  assert.deepEqual(
    options.chain.map(({ stage }) => stage),
    ["dry", "top_k", "dist"],
  );
});

test("schemas and grammars are handed back as text", async () => {
  const schema = { properties: { z: {}, a: {} } };
  const response_format = { type: "json_schema", json_schema: { name: "x", schema } };
  for (const request of [{ response_format }, { format: schema, options: {} }]) {
    assert.equal((await readSettings(request)).json_schema, JSON.stringify(schema));
  }
  assert.equal((await readSettings({ grammar: 'root ::= "a"' })).grammar, 'root ::= "a"');
  assert.match((await readSettings("--grammar-file a")).warnings[0], /left out/);
});

test("in a pair, only a string is a text", async () => {
  const logit_bias = [
    ["42", 0.1],
    [42n, 2],
  ];
  const { options, text_bias } = await readSettings({ logit_bias });
  assert.deepEqual([options.chain[0].bias, text_bias], [[[42, 2]], [["42", 0.1]]]);
});

test("a length past the sampler's history gets a warning, and no other does", async () => {
  const sampler = await createSampler();
  sampler.accept(new Uint32Array(20_000));
  const read = (max_length) => readSettings({ max_length, no_repeat_ngram_size: 3 });
  const held = sampler.history.length;
  assert.deepEqual((await read(held)).warnings, []);
  const { warnings, max_length } = await read(held + 1);
  assert.match(warnings[0], /^no_repeat_ngram should see the whole text/);
  assert.equal(max_length, held + 1);
});

test("scripts and Modelfiles say what they cannot know", async () => {
  await assert.rejects(readSettings("llama-cli --temp 1\nllama-cli --top-k 2"), /several commands/);
  const derived = "FROM house\nPARAMETER seed 1";
  assert.match((await readSettings(derived)).warnings[0], /base model house/);
  const base = "FROM ./house.gguf\nPARAMETER top_k 1";
  assert.deepEqual((await readSettings(base, { overrides: [derived] })).warnings, []);
  assert.equal((await readSettings({ n_predict: 9, max_tokens: 50 })).max_tokens, 9);
});

test("the stages that need lists come with them", async () => {
  const model = {
    eos_token_id: 2,
    forced_bos_token_id: 0,
    forced_eos_token_id: 2,
    forced_decoder_ids: [[2, 7]],
    begin_suppress_tokens: [5],
    bad_words_ids: [[4, 5]],
    sequence_bias: [[[4, 4, 6], Infinity]],
    min_length: 56,
    max_length: 8,
    num_beams: 4,
  };
  const { options, warnings } = await readSettings(model, { overrides: [{ num_beams: 1 }] });
  const sampler = await createSampler(options);
  sampler.accept(2);
  sampler.endPrompt();
  const tokens = Array.from({ length: 7 }, () => {
    const token = sampler.sample(Float32Array.of(0, 0, 9, 0, 7, 8, 0, 0));
    sampler.accept(token);
    return token;
  });
  assert.deepEqual([tokens, warnings], [[0, 7, 4, 4, 6, 5, 2], []]);
});

test("a reasoning budget's tags are handed back as texts", async () => {
  const { options, reasoning_tags } = await readSettings({
    temperature: 0,
    reasoning_budget_tokens: 0,
    reasoning_budget_start_tag: "<t>",
    reasoning_budget_end_tags: ["</t>"],
  });
  assert.deepEqual(reasoning_tags, { start: "<t>", ends: ["</t>"], message: "" });
  const sampler = await createSampler({ ...options, reasoning_start: [1], reasoning_ends: [[2]] });
  sampler.accept(1);
  sampler.endPrompt();
  assert.equal(sampler.sample(Float32Array.of(9, 0, 0)), 2);
});
