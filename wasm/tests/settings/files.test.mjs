import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { createSampler, SamplerError } from "../../pkg/index.js";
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
      const { options } = await readSettings(source);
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
