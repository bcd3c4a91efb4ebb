// whisper-tiny, which adds processors of its own to the caller's list.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { env, pipeline } from "@huggingface/transformers";
import { createSampler } from "../../pkg/index.js";
import { addSampler, withSampler } from "../../pkg/transformers.js";

env.cacheDir = process.env.DOWNLOADS;
const transcribe = await pipeline("automatic-speech-recognition", "Xenova/whisper-tiny", {
  revision: "5332fcc35e32a33b86612b9a57a89be7906102b1",
  dtype: "q8",
  session_options: { intraOpNumThreads: 1 },
});

/** Mono, 16 bits and 16 kHz, after the usual header. */
const samples = new Int16Array(new Uint8Array(readFileSync(process.env.SPEECH)).buffer, 44);
const audio = Float32Array.from(samples, (sample) => sample / 32768);

test("greedy text and times are the host's own, from one list, call after call", async (t) => {
  const greedy = await createSampler({ temperature: 0 });
  const ours = { language: "en", ...withSampler(greedy) };
  for (const return_timestamps of [true, false]) {
    const theirs = await transcribe(audio, { language: "en", return_timestamps });
    assert.match(theirs.text, /library opened/);
    assert.deepEqual(await transcribe(audio, { ...ours, return_timestamps }), theirs);
    t.diagnostic(JSON.stringify(theirs));
  }
  assert.equal(ours.logits_processor.length, 2);
});

test("a sampled transcript has times", async () => {
  const options = { language: "en", return_timestamps: true, temperature: 0.3, seed: 1 };
  const { chunks } = await transcribe(audio, addSampler(options, await createSampler()));
  assert.ok(chunks.length > 0 && chunks.every(({ timestamp: [start, end] }) => start < end));
});
