// An option of `createSampler` means what the same key means in a settings file.

import assert from "node:assert/strict";
import { test } from "node:test";

import { createSampler } from "../../pkg/full.js";
import { readSettings } from "../../pkg/settings.js";
import { ROWS } from "../stages.mjs";

/** What must be on for an option to count. */
const NEEDS = {
  repeat_last_n: { presence_penalty: 1 },
  min_keep: { tfs_z: 0.5 },
  dry_base: { dry_multiplier: 1 },
  dry_allowed_length: { dry_multiplier: 1 },
  dry_penalty_last_n: { dry_multiplier: 1 },
  xtc_threshold: { xtc_probability: 1 },
  dynatemp_exponent: { dynatemp_range: 1 },
  mirostat_tau: { mirostat: 2 },
  mirostat_eta: { mirostat: 2 },
  adaptive_decay: { adaptive_target: 0.5 },
  smoothing_curve: { smoothing_factor: 1 },
  min_length: { eos_token_id: 2 },
  min_new_tokens: { eos_token_id: 2 },
  length_ramp_start: { eos_token_id: 2, length_ramp_factor: 2 },
  length_ramp_factor: { eos_token_id: 2 },
};

/** What the settings alone must also have, to make a stage of it. */
const BESIDE = {
  max_length: { forced_eos_token_id: 2 },
  max_new_tokens: { forced_eos_token_id: 2 },
  reasoning_budget: { prompt: "", reasoning_budget_start_tag: "<", reasoning_budget_end_tags: ">" },
};

const succeeds = (promise) => promise.then(Boolean, () => false);

const options = ROWS.flatMap(({ stage, parameters }) =>
  parameters.filter(({ option }) => option).map((parameter) => ({ stage, ...parameter })),
).filter(({ option }, nth, all) => all.findIndex((other) => other.option === option) === nth);

for (const { stage, key: parameter, option: name, request } of options) {
  test(`${name} has one meaning and one range`, async () => {
    const isRequest = request === name;
    const base = isRequest ? { prompt: "" } : { do_sample: true };
    if (stage === "adaptive_p") base.samplers = ["adaptive_p"];
    let seen = 0;
    for (const value of [0.25, 3, -0.5, -1, 1e39]) {
      const given = { ...NEEDS[name], [name]: value };
      // In a later layer, both engines' keys count.
      const settings = readSettings(base, { overrides: [{ ...BESIDE[name], ...given }] });
      const isRead = await succeeds(settings);
      // To the engines, a length that is no count is no limit.
      const isLenient = name.startsWith("max_") && value !== 3;
      assert.equal(isLenient || (await succeeds(createSampler(given))), isRead, `${value}`);
      const chain = isRead ? (await settings).options.chain : [];
      seen += chain.some((link) => link.stage.includes(stage) && link[parameter] === value);
    }
    assert.ok(seen > 0);
  });
}
