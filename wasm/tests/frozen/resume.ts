// Speculative decoding, interrupted and resumed from saved state.

import assert from "node:assert/strict";
import { createSampler, type Draft, type Sampler } from "picosampler";

const row = (previous: number, roughness: number) =>
  Float32Array.from({ length: 64 }, (_, id) => (((id + 3) * (previous + 5)) % 17) / roughness);

function speculate(target: Sampler, drafter: Sampler, text: number[]): void {
  drafter.catchUp(text);
  target.catchUp(text);
  const drafts: Draft[] = [];
  for (let previous = text[text.length - 1]; drafts.length < 3;) {
    const { token, top } = drafter.inspect(row(previous, 3), { top: 20 });
    drafter.accept((previous = token));
    drafts.push({ token, distribution: top });
  }
  for (const draft of drafts) {
    const token = target.sample(row(text[text.length - 1], 2), { draft });
    target.accept(token);
    text.push(token);
    if (token !== draft.token) break;
  }
}

const target = await createSampler({ top_p: 0.9, presence_penalty: 0.5, seed: 1 });
const drafter = await createSampler({ top_k: 20, seed: 2 });
const text = [0];
speculate(target, drafter, text);

const saved: Uint8Array = target.save();
const resumed = await createSampler();
const size: number = resumed.restore(saved);
assert.equal(size, saved.length);

const resumedText = [...text];
speculate(resumed, drafter.clone(), resumedText);
speculate(target, drafter, text);
assert.deepEqual(resumedText, text);
assert.deepEqual(text, [0, 0, 13, 29, 32]);
assert.throws(() => resumed.restore(saved.subarray(0, 20)), { code: "invalid_state" });

console.log("ok");
