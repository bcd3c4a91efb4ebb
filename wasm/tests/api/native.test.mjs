// The steps of tests/core/frozen.rs, which must give what native Rust gives.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Sampler } from "../../pkg/index.js";
import { exampleLists, examples, ROWS } from "../stages.mjs";
import { IS_FULL, repositoryFile } from "./support.mjs";

const SIZE = 3001;
const place = (token) => (token * 1237 + 5) % SIZE;
const best = (wanted) => [...Array(SIZE).keys()].find((token) => place(token) === wanted);

const STAGES = {
  mask: {},
  logit_bias: { bias: { 7: 11, [best(0)]: -1 } },
  softcap: { cap: 30 },
  penalties: { repeat: 1.1, frequency: 0.1, presence: 0.1 },
  dry: { multiplier: 0.8 },
  no_repeat_ngram: { n: 3 },
  temperature: { t: 0.8 },
  dynamic_temperature: { t: 0.8, delta: 0.5 },
  top_n_sigma: { n: 1 },
  top_k: { k: 40 },
  tail_free: { z: 0.95 },
  typical: { p: 0.9 },
  top_p: { p: 0.95 },
  min_p: { p: 0.05 },
  top_a: { a: 0.2 },
  epsilon: { epsilon: 3e-4 },
  eta: { epsilon: 3e-4 },
  xtc: { probability: 1 },
};
const SELECTORS = {
  greedy: {},
  dist: {},
  gumbel: {},
  mirostat: {},
  mirostat_v2: {},
  adaptive_p: { target: 0.3 },
};

const isSelector = (stage) => ROWS.find((row) => row.stage === stage).isSelector;

/** In 256ths. */
function row(step) {
  const width = [20, 60, 400][step % 3];
  return Int16Array.from({ length: SIZE }, (_, token) => {
    const jitter = Math.imul((token + 1) * (step + 3), 2654435761) >>> 25;
    return Math.floor((3000 * width) / (place(token) + width)) + jitter;
  });
}

function line([stage, values]) {
  const lists = exampleLists(ROWS.find((row) => row.stage === stage));
  const needsMore = stage === "guidance" || Object.keys(lists).length > 0;
  const chain = [{ stage, ...values, ...lists }, ...(isSelector(stage) ? [] : [{ stage: "dist" }])];
  const sampler = new Sampler({ chain, seed: 42 });
  sampler.accept(needsMore ? 1 : [0, 1, 0, 0, 1, 1, 2, 0, 2, 1, 0, 1].map(best));
  sampler.endPrompt();
  const allow = new Uint32Array(94).fill(stage === "mask" ? 0x33333333 : ~0);
  let survivors = 0;
  const tokens = Array.from({ length: 18 }, (_, step) => {
    const logits = row(step).fill(4200, 0, needsMore ? 3 : 0);
    const lent = { allow, ...(IS_FULL && { texts: ["0", "1", "2"], second_row: row(step + 1) }) };
    const { token, count } = sampler.inspect(logits, { scale: 1 / 256, ...lent });
    sampler.accept(token);
    survivors += count;
    return token;
  });
  return `${stage}, ${survivors} survivors: ${tokens.join(" ")}\n`;
}

test("every stage and selector gives native Rust's tokens for a seed", () => {
  const native = readFileSync(repositoryFile("tests/core/frozen.txt"), "utf8");
  assert.equal(
    Object.entries({ ...STAGES, ...SELECTORS })
      .map(line)
      .join(""),
    native,
  );
});

test("so does each stage that came after the first release", { skip: !IS_FULL }, () => {
  const later = ROWS.filter(({ stage }) => !(stage in STAGES || stage in SELECTORS));
  later.sort((a, b) => a.code - b.code);
  assert.equal(
    later.map(({ stage, parameters }) => line([stage, examples(parameters)])).join(""),
    readFileSync(repositoryFile("tests/core/later_stages.txt"), "utf8"),
  );
});
