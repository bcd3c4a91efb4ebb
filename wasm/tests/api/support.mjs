// Loads the build that BUILD names, and has what several tests need.

import assert from "node:assert/strict";
import { init, LogitsBuffer, Sampler, SamplerError } from "../../pkg/index.js";
import { ROWS } from "../stages.mjs";

assert.match(process.env.BUILD ?? "", /^(full-)?(simd|plain)$/, "set BUILD, as cargo xtask does");
export const IS_FULL = process.env.BUILD.startsWith("full");
if (IS_FULL) await import("../../pkg/full.js");
await init({ simd: process.env.BUILD.endsWith("simd") });

/** The rows of the stages that this build has. */
export const BUILT_ROWS = ROWS.filter(({ code }) => IS_FULL || code < 26);

export const repositoryFile = (path) => new URL(`../../../${path}`, import.meta.url);

export const QUARTET = Float32Array.from([0.4, 0.3, 0.2, 0.1], Math.log);

/** A row on which a draw seldom gives the same token twice. Every format holds it exactly. */
export const WIDE = Float32Array.from({ length: 300 }, (_, token) => ((token * 37) % 64) / 16 - 2);

export const seeded = (options) => new Sampler({ seed: 7, ...options });

/** Samples and accepts `length` tokens. */
export function text(sampler, length = 12, logits = WIDE, options = {}) {
  return Array.from({ length }, () => {
    const token = sampler.sample(logits, options);
    sampler.accept(token);
    return token;
  });
}

export const tokensOf = (candidates) => candidates.map(({ token }) => token);

export const survivors = (sampler, options, logits = QUARTET) =>
  tokensOf(sampler.inspect(logits, { top: logits.length, ...options }).top);

const probe = new LogitsBuffer(1);
export const memoryBytes = () => probe.array.buffer.byteLength;

export function assertNear(actual, expected, tolerance = 3e-5) {
  assert.ok(Math.abs(actual - expected) < tolerance, `${actual} is not ${expected}`);
}

/** Asserts that `call` throws a SamplerError with this code, whose message starts with `option`. */
export function assertRefused(call, code, option) {
  assert.throws(call, (error) => {
    assert.ok(error instanceof SamplerError, error);
    assert.deepEqual([error.code, error.option], [code, option], error.message);
    assert.ok(!option || error.message.startsWith(`${option}: `), error.message);
    assert.doesNotMatch(error.message, /capacity/, "a JavaScript user cannot raise one");
    return true;
  });
}
