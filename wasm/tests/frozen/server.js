// A server in plain JavaScript: chains arrive as JSON, and each request has several answers.

import assert from "node:assert/strict";
import { createSampler } from "picosampler";

const request = JSON.parse(`{
  "seed": 11,
  "chain": [{ "stage": "temperature", "t": 1.2 }, { "stage": "mirostat_v2", "tau": 4 }]
}`);
const halves = Uint16Array.from({ length: 200 }, (_, token) => 0x3c00 + ((token * 53) % 2048));

/** @param {import("picosampler").Sampler} sampler */
function answer(sampler) {
  const transcript = [5, 6];
  while (transcript.length < 8) {
    sampler.catchUp(transcript);
    transcript.push(sampler.sample(halves, { temperature: 0.7 }));
  }
  return transcript.slice(2).join(" ");
}

const sampler = await createSampler(request);
const answers = [0, 1].map((row) => answer(sampler.forRow(row)));
assert.deepEqual(answers, ["71 154 75 30 77 109", "193 146 186 37 193 188"]);

const retry = sampler.clone();
retry.reseed(sampler.seed + 1n);
assert.equal(answer(retry), answers[1]);
assert.deepEqual(retry.chain[1], { stage: "mirostat_v2", tau: 4, eta: 0.1 });

retry.checkPreselected(199, halves.length);
retry.resetCounters();
retry.dispose();
assert.throws(() => retry.sample(halves), { code: "disposed" });

console.log("ok");
