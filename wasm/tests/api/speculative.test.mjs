import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, assertRefused, QUARTET, seeded, text } from "./support.mjs";

const DRAWS = 4000;
/** Five standard deviations of a share of that many draws. */
const TOLERANCE = 2.5 / Math.sqrt(DRAWS);
const P = [4 / 9, 3 / 9, 2 / 9, 0];
const Q = Float32Array.of(0.1, 0.2, 0.3, 0.4);

for (const [kind, describe, standing] of [
  ["candidates", (step) => ({ token: step.token, distribution: step.top }), 0.3 + 2 / 9],
  ["probabilities", (step) => ({ token: step.token, distribution: Q }), 0.3 + 2 / 9],
  ["a certain token", () => ({ token: 1n }), 3 / 9],
]) {
  test(`with ${kind}, tokens keep their distribution and drafts stand as often as can be`, () => {
    const [target, drafter] = [seeded({ top_k: 3 }), seeded({ seed: 8 })];
    const counts = [0, 0, 0, 0];
    let stood = 0;
    for (let round = 0; round < DRAWS; round++) {
      const draft = describe(drafter.inspect(Q.map(Math.log)));
      const token = target.sample(QUARTET, { draft });
      counts[token]++;
      stood += token === Number(draft.token);
    }
    counts.forEach((count, token) => assertNear(count / DRAWS, P[token], TOLERANCE));
    assertNear(stood / DRAWS, standing, TOLERANCE);
  });
}

test("a bad draft is refused, and takes no draw", () => {
  const sampler = seeded();
  for (const [draft, option] of [
    [1, "draft"],
    [{}, "draft.token"],
    [{ token: 4 }, "draft.token"],
    [{ token: 1, probabilities: Q }, "draft.probabilities"],
    [{ token: 1, distribution: [...Q] }, "draft.distribution"],
    [{ token: 1, distribution: Float64Array.from(Q) }, "draft.distribution"],
    [{ token: 1, distribution: QUARTET }, "draft"],
    [{ token: 1, distribution: Float32Array.of(1, 0) }, "draft"],
    [{ token: 1, distribution: [] }, "draft"],
    [{ token: 1, distribution: [{ token: 1, logprob: -1 }] }, "draft"],
  ]) {
    assertRefused(() => sampler.sample(QUARTET, { draft }), "invalid_request", option);
  }
  assert.deepEqual(text(sampler), text(seeded()));
});
