import assert from "node:assert/strict";
import { test } from "node:test";
import { Sampler } from "../../pkg/index.js";
import { QUARTET, seeded, survivors, text, WIDE } from "./support.mjs";

const STATEFUL = { repetition_penalty: 1.5, mirostat: 2 };

test("sampling proposes, and accepting commits", () => {
  const sampler = seeded();
  sampler.sample(WIDE);
  sampler.checkPreselected(3, 4);
  assert.deepEqual(sampler.history, []);
  for (const tokens of [1, 2n, [3, 4n], BigInt64Array.of(5n), []]) sampler.accept(tokens);
  assert.deepEqual(sampler.history, [1, 2, 3, 4, 5]);
  assert.deepEqual(sampler.counters, { samples: 1, accepts: 5 });
  sampler.resetCounters();
  assert.deepEqual(sampler.counters, { samples: 0, accepts: 0 });
});

test("the history holds the newest 4,096 tokens", () => {
  const [sampler, prompt] = [seeded(), [...Array(5000).keys()]];
  sampler.accept(prompt);
  assert.deepEqual(sampler.history, prompt.slice(-4096));
});

test("catching up follows a text that grew or was cut back", () => {
  const sampler = seeded();
  for (const transcript of [[1, 2], [1, 2, 3], [1], [9, 8]]) {
    sampler.catchUp(transcript);
    assert.deepEqual(sampler.history, transcript);
  }
});

test("a reset repeats a seeded text, but not an unseeded one", () => {
  for (const [seed, compare] of [
    [1, assert.deepEqual],
    [undefined, assert.notDeepEqual],
  ]) {
    const sampler = new Sampler({ ...STATEFUL, seed });
    const first = text(sampler);
    sampler.reset();
    compare(text(sampler), first);
  }
});

test("a clone goes on as the original does, and outlives it", () => {
  const sampler = seeded({ ...STATEFUL, logit_bias: { 5: 3 } });
  text(sampler);
  const twin = sampler.clone();
  const rest = text(sampler);
  sampler[Symbol.dispose]();
  assert.deepEqual(twin.counters, { samples: 0, accepts: 0 });
  assert.deepEqual(text(twin), rest);
});

test("a row of a batch has the stream of the seed plus its number", () => {
  const reseeded = seeded();
  reseeded.reseed(10);
  assert.deepEqual(text(seeded().forRow(3)), text(reseeded));
  assert.equal(new Sampler({ seed: 2n ** 64n - 1n }).forRow(2).seed, 1n);
});

test("configuring replaces the chain and its lists, and keeps the history and the generator", () => {
  const sampler = seeded({ logit_bias: { 0: -Infinity }, top_k: 1 });
  sampler.accept(2);
  assert.equal(sampler.sample(QUARTET, { u: 0 }), 1);
  sampler.configure({});
  assert.deepEqual(survivors(sampler, { u: 0 }), [0, 1, 2, 3]);
  assert.deepEqual(sampler.history, [2]);
  assert.deepEqual(text(sampler), text(seeded()));
});
