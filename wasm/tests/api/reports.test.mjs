// Log-probabilities, entropy, the trace, and stages written in JavaScript.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertNear,
  assertRefused,
  QUARTET,
  seeded,
  survivors,
  text,
  tokensOf,
} from "./support.mjs";

const entropy = (shares) => -shares.reduce((sum, p) => sum + p * Math.log(p), 0);
const withStage = (stage) => seeded({ chain: [{ stage: "custom", ...stage }, { stage: "dist" }] });
const withSelector = (select) => seeded({ chain: [{ stage: "custom_selector", select }] });

test("inspect describes the token and the final distribution", () => {
  const step = seeded({ top_k: 2 }).inspect(QUARTET, { u: 0.9 });
  assert.deepEqual([step.token, step.count, tokensOf(step.top), step.trace], [1, 2, [0, 1], []]);
  assertNear(step.probability, 3 / 7);
  assertNear(step.logprob, Math.log(3 / 7));
  assertNear(step.logit, QUARTET[1]);
  assertNear(step.entropy, entropy([4 / 7, 3 / 7]));
});

test("the trace says what each stage left and removed", () => {
  const { trace } = seeded({ top_k: 3, min_p: 0.6 }).inspect(QUARTET, { trace: true });
  const rows = trace.map((at) => [at.position, at.name, at.active, at.count, at.removed]);
  assert.deepEqual(rows, [
    [-1, "input", true, 4, []],
    [0, "top_k", true, 3, [3]],
    [1, "top_p", false, 3, []],
    [2, "min_p", true, 2, [2]],
    [3, "temperature", false, 2, []],
    [4, "dist", true, 2, []],
  ]);
});

test("a report can ask about any token, and about the model's own logits", () => {
  const answers = seeded({ top_k: 1 }).sampleAnd(QUARTET, (token, left) => ({
    plain: [token, left.vocabulary(), left.get(3), left.raw().count()],
    raw: left.raw().get(3).probability,
    normalized: left.normalizedEntropy(),
  }));
  assert.deepEqual(answers.plain, [0, 4, undefined, 4]);
  assertNear(answers.raw, 0.1);
  assertNear(answers.normalized, entropy([0.4, 0.3, 0.2, 0.1]) / Math.log(4));
});

test("a custom stage cuts or adjusts, and a custom selector chooses", () => {
  const margin = (candidates) => ({ keepAtLeast: candidates.top(1)[0].logit - 0.5 });
  assert.deepEqual(survivors(withStage({ decide: margin })), [0, 1]);
  assert.deepEqual(survivors(withStage({ decide: () => ({ keepBest: 3 }) })), [0, 1, 2]);
  const adjust = (token, logit) => (token === 1 ? NaN : -logit);
  assert.deepEqual(survivors(withStage({ adjust })), [3, 2, 0]);
  assert.deepEqual(survivors(withStage({ adjust, decide: () => "pass" })), [0, 1, 2, 3]);
  const evenly = withSelector((candidates, random) => candidates.top(4)[(random() * 4) | 0].token);
  assert.equal(evenly.sample(QUARTET, { u: 0.8 }), 3);
});

test("a custom stage that fails is named, and its error is the cause", () => {
  const cause = new Error("on purpose");
  const decide = () => assert.fail(cause);
  assert.throws(() => withStage({ name: "mine", decide }).sample(QUARTET), { cause });
  for (const [sampler, code, option] of [
    [withStage({ name: "mine", decide }), "stage_failed", "mine"],
    [withStage({ decide: async () => "pass" }), "stage_failed", "custom"],
    [withStage({ decide: () => ({ keepBest: -1 }) }), "stage_failed", "custom"],
    [withStage({ decide: () => "adjust" }), "stage_failed", "custom"],
    [withStage({ adjust: () => "1" }), "stage_failed", "custom"],
    [withStage({ name: "mine", adjust: () => NaN }), "no_candidates", "mine"],
    [withSelector(() => 0.5), "stage_failed", "custom_selector"],
    [withSelector(() => 4), "invalid_request", "custom_selector"],
  ]) {
    assertRefused(() => sampler.sample(QUARTET), code, option);
  }
});

test("a callback that throws undoes its step, however often", () => {
  const sampler = seeded();
  const fail = () => assert.fail("on purpose");
  for (let round = 0; round < 2000; round++) {
    assert.throws(() => sampler.sampleAnd(QUARTET, fail), /on purpose/);
    assert.throws(() => sampler.sample(QUARTET, { observe: fail }), /on purpose/);
  }
  assert.deepEqual(text(sampler), text(seeded()));
});

test("candidates answer only while their callback runs", () => {
  const kept = seeded().sampleAnd(QUARTET, (_, candidates) => [candidates, candidates.raw()]);
  for (const candidates of kept) assertRefused(() => candidates.count(), "invalid_request");
});

test("a callback may use other samplers, eight deep, but not its own", () => {
  const own = seeded();
  for (const call of [() => own.accept(0), () => own.dispose()]) {
    assertRefused(() => own.sampleAnd(QUARTET, call), "invalid_request");
  }
  const nest = (depth) => (depth ? seeded().sampleAnd(QUARTET, () => nest(depth - 1)) : "done");
  assert.equal(nest(8), "done");
  assertRefused(() => nest(9), "invalid_request");
});
