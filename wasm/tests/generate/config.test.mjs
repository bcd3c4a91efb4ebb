// The one call reads a generation config without picosampler/settings, and must agree with it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { generateWith } from "../../pkg/generate.js";
import { createSampler } from "../../pkg/index.js";
import { readSettings } from "../../pkg/settings.js";
import { SIZE, tokenizer } from "./toy.mjs";

const folder = join(import.meta.dirname, "../../../tests/data/configs");
const files = readdirSync(folder).filter((name) => /^hf-(?!beams).*\.json$/.test(name));
const read = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));

const CONFIGS = [
  ...files.map(read),
  { do_sample: true },
  { do_sample: true, top_k: 0, temperature: 2, top_p: 0.8, min_p: 0.2, typical_p: 0.9 },
  { do_sample: true, temperature: 0.5, epsilon_cutoff: 0.02, no_repeat_ngram_size: 2 },
  { typical_p: 0.1, temperature: 3, repetition_penalty: 2, top_k: null },
];

const PROMPT = Array.from({ length: 80 }, (_, place) => 4 + place);
const ROW = Float32Array.from({ length: SIZE }, (_, id) => (id < 4 ? -99 : ((id * 37) % 64) / 8));

async function bySettings(config, overrides) {
  const layers = { dialect: "transformers", overrides };
  const sampler = await createSampler({ ...(await readSettings(config, layers)).options, seed: 1 });
  sampler.accept(PROMPT);
  return Array.from({ length: 40 }, () => {
    const token = sampler.sample(ROW);
    sampler.accept(token);
    return token;
  });
}

async function byOneCall(generation_config, overrides) {
  const options = { tokenizer, generation_config, max_new_tokens: 40, seed: 1, eos_token_id: 0 };
  return (await generateWith(() => ROW, PROMPT, { ...options, ...overrides })).tokens;
}

for (const config of CONFIGS) {
  test(JSON.stringify(config).slice(0, 90), async () => {
    assert.deepEqual(await byOneCall(config), await bySettings(config, []));
    const warmer = await bySettings(config, [{ do_sample: true, temperature: 1.5 }]);
    assert.deepEqual(await byOneCall(config, { temperature: 1.5 }), warmer);
  });
}
