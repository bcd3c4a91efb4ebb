// A generation loop around a model of one's own.

import assert from "node:assert/strict";
import { createSampler, LogitsBuffer, presets, SamplerError } from "picosampler";
import type { CallOptions, ErrorCode, SamplerOptions, Step } from "picosampler";

const [VOCABULARY, END] = [500, 0];

function forward(previous: number, logits: Float32Array): void {
  for (let token = 0; token < logits.length; token++) {
    logits[token] = (((token + 1) * (previous + 37)) % 101) / 8;
  }
}

const options: SamplerOptions = {
  chain: presets.llama_cpp,
  seed: 2026n,
  temperature: 0.9,
  repetition_penalty: 1.1,
  repeat_last_n: "all",
  dry_multiplier: 0.8,
  dry_sequence_breakers: [[13]],
  logit_bias: new Map([[7, -Infinity]]),
};
using sampler = await createSampler(options);
using buffer = new LogitsBuffer(512);

function generate(prompt: number[], length: number): number[] {
  sampler.reset();
  sampler.accept(prompt);
  return Array.from({ length }, (_, index) => {
    forward(sampler.history.at(-1) ?? END, buffer.array);
    const call: CallOptions = { vocabulary: VOCABULARY, ban: index < 4 ? [END] : [] };
    const token: number = sampler.sample(buffer, call);
    sampler.accept(token);
    return token;
  });
}

assert.deepEqual(generate([1, 2, 3], 8), [312, 247, 350, 415, 365, 454, 331, 72]);
assert.deepEqual(sampler.counters, { samples: 8, accepts: 11 });

const quantised = Int8Array.from({ length: VOCABULARY }, (_, token) => (token === 9 ? 120 : -100));
const step: Step = sampler.inspect(quantised, { scale: 0.25, zero_point: 3, top: 2, trace: true });
assert.deepEqual([step.token, step.count, step.probability, step.top[0].logprob], [9, 1, 1, 0]);
assert.equal(step.trace.find(({ name }) => name === "top_k")?.count, 40);

let code: ErrorCode | undefined;
try {
  sampler.configure({ top_p: 1.5 });
} catch (error) {
  if (error instanceof SamplerError && error.option === "top_p") code = error.code;
}
assert.equal(code, "invalid_config");

console.log("ok");
