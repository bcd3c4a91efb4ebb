// Number formats, the lent buffer, and leaks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { runInNewContext } from "node:vm";
import { LogitsBuffer } from "../../pkg/index.js";
import { assertRefused, memoryBytes, QUARTET, seeded, text, WIDE } from "./support.mjs";

const BITS = new Uint32Array(WIDE.buffer);
const toHalf = (bits) => bits && ((bits >>> 16) & 0x8000) | (((bits << 1) >>> 14) - (112 << 10));

test("every format gives the tokens of float32, copied or lent", () => {
  const expected = text(seeded());
  for (const [row, options] of [
    [WIDE],
    [Float32Array.of(9, ...WIDE).subarray(1)],
    [Uint16Array.from(BITS, toHalf)],
    [Uint16Array.from(BITS, (bits) => bits >>> 16), { format: "bfloat16" }],
    [Int8Array.from(WIDE, (logit) => logit * 16 + 5), { scale: 1 / 16, zero_point: 5 }],
    [Int16Array.from(WIDE, (logit) => logit * 1024), { scale: 1 / 1024 }],
    [Int32Array.from(WIDE, (logit) => logit * 65536 - 9), { scale: 2 ** -16, zero_point: -9 }],
  ]) {
    const buffer = new LogitsBuffer(row.length, row.constructor);
    buffer.array.set(row);
    assert.deepEqual(text(seeded(), 12, row, options), expected);
    assert.deepEqual(text(seeded(), 12, buffer, options), expected);
    assert.deepEqual(buffer.array, row);
  }
});

test("a row may lie in shared memory, or come from another realm", () => {
  const shared = new Float32Array(new SharedArrayBuffer(WIDE.byteLength));
  shared.set(WIDE);
  for (const row of [shared, runInNewContext("Float32Array").from(WIDE)]) {
    assert.deepEqual(text(seeded(), 12, row), text(seeded()));
  }
});

test("a million calls, refusals and short-lived samplers among them, leak nothing", () => {
  const sampler = seeded({ repetition_penalty: 1.1, dry_multiplier: 1 });
  const lists = { ban: [3], logit_bias: { 1: 1 }, dry_sequence_breakers: [[2]], top_k: 2 };
  const run = (rounds) => {
    for (let round = 0; round < rounds; round++) {
      sampler.accept(sampler.sample(QUARTET, round % 16 ? {} : lists));
      if (round % 256) continue;
      assert.throws(() => sampler.sample(QUARTET, { ...lists, ban: [4] }));
      assert.throws(() => seeded({ logit_bias: { 1: 1 }, top_p: 2 }));
      sampler.inspect(new Int8Array(4), { scale: 1, trace: true });
      sampler.clone().dispose();
      sampler.reset();
    }
    globalThis.gc();
    return [memoryBytes(), process.memoryUsage().heapUsed];
  };
  const [before, after] = [run(10_000), run(1_000_000)];
  assert.equal(after[0], before[0]);
  assert.ok(after[1] - before[1] < 1e6, "the JavaScript heap grew by a byte a call or more");
});

test("samplers that were not disposed of are freed as garbage", async () => {
  const before = memoryBytes();
  for (let round = 0; round < 20; round++) {
    Array.from({ length: 50 }, () => seeded());
    globalThis.gc();
    await setImmediate();
  }
  assert.ok(memoryBytes() - before < 20e6, "a thousand samplers take 100 MB");
});

test("a lent buffer keeps its values when the memory grows, even in the middle of a step", () => {
  const buffer = new LogitsBuffer(WIDE.length);
  buffer.array.set(WIDE);
  const [stale, before] = [buffer.array, memoryBytes()];
  const hoard = [];
  const observe = ({ position }) => position === 0 && hoard.push(new LogitsBuffer(2 ** 21));
  assert.deepEqual(text(seeded(), 12, buffer, { observe }), text(seeded()));
  assert.ok(memoryBytes() > before);
  assert.deepEqual(buffer.array, WIDE);
  assertRefused(() => seeded().sample(stale), "invalid_request", "logits");
  hoard.forEach((other) => other.dispose());
});

test("a disposed buffer's arrays cannot reach the next owner of its memory", () => {
  const buffer = new LogitsBuffer(4);
  const dispose = () => buffer.dispose();
  assertRefused(() => seeded().sampleAnd(buffer, dispose), "invalid_request");
  const stale = buffer.array.fill(1);
  buffer[Symbol.dispose]();
  buffer.dispose();
  const next = new LogitsBuffer(4);
  stale[0] = 1;
  assert.deepEqual([...next.array], [0, 0, 0, 0]);
  assertRefused(() => seeded().sample(buffer), "disposed");
});

test("the largest vocabulary works", () => {
  const row = new Int8Array(2 ** 24);
  row[2 ** 24 - 1] = 100;
  assert.equal(seeded().sample(row, { scale: 1 }), 2 ** 24 - 1);
});

test("blocks that are freed in any order are joined, and never overlap", () => {
  const fill = (lengths) => lengths.map((length) => new LogitsBuffer(length));
  const lengths = Array.from({ length: 200 }, (_, at) => 1 + ((at * 7919) % 5000));
  const buffers = fill(lengths);
  for (let round = 0; round < 1000; round++) {
    const at = (round * 73) % buffers.length;
    assert.ok(round < buffers.length || buffers[at].array.every((value) => value === at));
    buffers[at].dispose();
    buffers[at] = new LogitsBuffer(lengths[(at + round) % lengths.length]);
    buffers[at].array.fill(at);
  }
  const before = memoryBytes();
  buffers.forEach((buffer) => buffer.dispose());
  new LogitsBuffer((lengths.reduce((sum, length) => sum + length) / 2) >>> 0).dispose();
  assert.equal(memoryBytes(), before);
});

test("thousands of stack overflows in the module leave every sampler working", () => {
  const [sampler, expected] = [seeded({ top_p: 0.9 }), text(seeded({ top_p: 0.9 }))];
  let overflows = 0;
  // On the way back up, each call has a little more of the stack, until one fits.
  const dive = () => {
    try {
      dive();
    } catch {
      overflows++;
      sampler.sample(WIDE, { u: 0.5 });
    }
  };
  for (let round = 0; round < 600 || overflows < 5000; round++) dive();
  assert.deepEqual(text(sampler), expected);
  assert.deepEqual(text(seeded({ top_p: 0.9 })), expected);
});

test("a detached array is refused by name", () => {
  const detached = (Type) => {
    const array = new Type(32);
    structuredClone(array.buffer, { transfer: [array.buffer] });
    return array;
  };
  const [sampler, ids] = [seeded(), detached(Uint32Array)];
  const draft = { token: 0, distribution: detached(Float32Array) };
  assertRefused(() => sampler.accept(ids), "invalid_request", "token");
  assertRefused(() => sampler.catchUp(ids), "invalid_request", "transcript");
  assertRefused(() => sampler.sample(QUARTET, { ban: ids }), "invalid_request", "ban");
  assertRefused(() => sampler.sample(QUARTET, { allow: ids }), "invalid_request", "allow");
  assertRefused(() => sampler.sample(QUARTET, { draft }), "invalid_request", "draft.distribution");
  assertRefused(() => sampler.restore(detached(Uint8Array)), "invalid_state", "saved");
});
