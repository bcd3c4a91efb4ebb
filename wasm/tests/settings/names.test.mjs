// `createSampler` keeps its own short list of option names, so that it need not load the readers.
// These tests keep that list and the Rust table in step.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { createSampler } from "../../pkg/index.js";
import { readSettings } from "../../pkg/settings.js";

const matches = (path, pattern) => [
  ...readFileSync(new URL(path, import.meta.url), "utf8").matchAll(pattern),
];
const options = matches("../../js/options.ts", /^ {2}(\w+): \["(\w*)", "(\w+)"\],$/gm);
const rows = matches("../../../src/config/table.rs", /^ {4}\w+ \[.*?\] "(\w*)" "(\w*)"/gm);

/** What must be on for an option to count. */
const NEEDS = {
  repeat_last_n: { presence_penalty: 1 },
  dry_base: { dry_multiplier: 1 },
  dry_allowed_length: { dry_multiplier: 1 },
  dry_penalty_last_n: { dry_multiplier: 1 },
  xtc_threshold: { xtc_probability: 1 },
  dynatemp_exponent: { dynatemp_range: 1 },
  mirostat_tau: { mirostat: 2 },
  mirostat_eta: { mirostat: 2 },
  adaptive_decay: { adaptive_target: 0.5 },
};

const succeeds = (promise) => promise.then(Boolean, () => false);

test("every option is in the table, and every row of the table has an option", () => {
  const names = [...options.map(([, name]) => name), "seed", "do_sample", "mirostat"];
  const keys = rows.map(([, request, transformers]) => transformers || request).filter(Boolean);
  // JavaScript has `chain` and `ban` for these two.
  assert.deepEqual([...names, "samplers", "ignore_eos"].sort(), keys.sort());
  assert.ok(names.length > 30);
});

for (const [, name, stage, parameter] of options) {
  if (parameter === "bias" || parameter === "breakers") continue;
  test(`${name} has one meaning and one range`, async () => {
    const isRequest = rows.some(([, request]) => request === name);
    const base = isRequest ? { prompt: "" } : { do_sample: true };
    if (stage === "adaptive_p") base.samplers = ["adaptive_p"];
    let seen = 0;
    for (const value of [0.25, 3, -0.5, -1, 1e39]) {
      const given = { ...NEEDS[name], [name]: value };
      const settings = readSettings({ ...base, ...given });
      const isRead = await succeeds(settings);
      assert.equal(await succeeds(createSampler(given)), isRead, `${value}`);
      const chain = isRead ? (await settings).options.chain : [];
      seen += chain.some((link) => link.stage.includes(stage) && link[parameter] === value);
    }
    assert.ok(seen > 0);
  });
}
