import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { presets, Sampler } from "../../pkg/index.js";
import { assertRefused, repositoryFile, seeded, text, WIDE } from "./support.mjs";

const ROW = Float32Array.from({ length: 50 }, (_, token) => ((token * 37) % 23) / 8);
const BIAS = [
  [2, "-inf"],
  [4, 1.5],
];

const NATIVE = readFileSync(repositoryFile("tests/data/saved/sampler.v1.txt"), "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split(" "))
  .map(([hex, ...tokens]) => ({ bytes: Buffer.from(hex, "hex"), tokens: tokens.map(Number) }));
const WITH_CUSTOM_STAGES = NATIVE.pop();

function restored(bytes, sampler = new Sampler({ chain: presets.cactus })) {
  assert.equal(sampler.restore(bytes), bytes.length);
  return sampler;
}

test("states saved by native Rust go on with the same tokens, and save to the same bytes", () => {
  assert.equal(NATIVE.length, 6);
  for (const { bytes, tokens } of NATIVE) {
    const sampler = restored(bytes);
    assert.deepEqual(sampler.save(), new Uint8Array(bytes));
    assert.equal(sampler.seed, 0x0123456789abcdefn);
    assert.deepEqual(text(sampler, 16, ROW), tokens);
  }
});

test("the chain read back from a native state means the same", () => {
  for (const { bytes } of NATIVE) {
    const sampler = restored(bytes);
    const rebuilt = new Sampler({ chain: sampler.chain, seed: sampler.seed });
    sampler.reset();
    assert.deepEqual(text(rebuilt, 32, ROW), text(sampler, 32, ROW));
  }
  assert.deepEqual(restored(NATIVE[1].bytes).chain, [
    { stage: "logit_bias", bias: BIAS },
    {
      stage: "dry",
      ...{ multiplier: 0.8, base: 1.75, allowed_length: 1, last_n: 12, breakers: [[13], [18, 41]] },
    },
    { stage: "no_repeat_ngram", n: 2, last_n: 10 },
    { stage: "temperature", t: 0.9 },
    { stage: "dist" },
  ]);
});

test("configuring drops restored lists that no stage owns", () => {
  const sampler = restored(NATIVE[5].bytes);
  sampler.configure({ seed: 7 });
  sampler.reset();
  assert.deepEqual(sampler.save(), seeded().save());
});

test("a state with a pending token and repeated stages survives, whatever follows it", () => {
  const chain = [
    { stage: "logit_bias", bias: BIAS },
    { stage: "logit_bias", bias: [[9, 0.1]] },
    { stage: "penalties", last_n: 4096, repeat: 1.1, frequency: 0.2, presence: 0.3 },
    { stage: "mirostat_v2", tau: 3, eta: 0.5 },
  ];
  const original = new Sampler({ chain });
  original.accept(Array.from({ length: 5000 }, (_, i) => i % 300));
  const [pending, bytes] = [original.sample(WIDE), original.save()];
  const [file, copy] = [new Uint8Array(2e6), seeded()];
  file.set(bytes, 3);
  assert.equal(copy.restore(file.subarray(3)), bytes.length);
  assert.deepEqual(copy.chain, chain);
  for (const sampler of [original, copy]) sampler.accept(pending);
  assert.deepEqual(text(copy), text(original));
});

test("custom stages are taken from the sampler that restores", () => {
  const only = (id) => ({ stage: "custom", adjust: (token) => (token === id ? 0 : NaN) });
  const best = { stage: "custom_selector", select: (left) => left.top(1)[0].token };
  const able = seeded({ chain: [only(10), only(11), only(12), only(13), best] });
  assert.equal(restored(WITH_CUSTOM_STAGES.bytes, able).sample(ROW), 13);
  const unable = seeded();
  assertRefused(() => unable.restore(WITH_CUSTOM_STAGES.bytes), "invalid_config", "saved");
  assert.deepEqual(unable.save(), seeded().save());
});

test("bytes that are cut short, damaged or not bytes change nothing", () => {
  const [sampler, bytes] = [seeded(), new Uint8Array(NATIVE[0].bytes)];
  const wrong = [bytes.buffer, [...bytes], "psSS", undefined, new Uint16Array(bytes)];
  for (const at of bytes.keys()) wrong.push(bytes.subarray(0, at), bytes.with(at, bytes[at] ^ 4));
  for (const saved of wrong) assertRefused(() => sampler.restore(saved), "invalid_state", "saved");
  assert.deepEqual([sampler.save(), sampler.chain], [seeded().save(), seeded().chain]);
});
