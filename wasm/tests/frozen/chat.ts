// A whole reply in one call, on transformers.js and on a forward pass of the user's own.

import assert from "node:assert/strict";
import { env, pipeline } from "@huggingface/transformers";
import { createSampler } from "picosampler";
import { type FinishReason, type Forward, generate, generateWith } from "picosampler/generate";
import type { Logprob, Reply, TransformersOptions } from "picosampler/generate";
import { addSampler } from "picosampler/transformers";

env.localModelPath = process.env.MODELS ?? "";
env.allowRemoteModels = false;
const generator = await pipeline("text-generation", "distilgpt2", { dtype: "fp32" });

const messages = [{ role: "user", content: "Once upon a time" }];
const template = { chat_template: "{{ messages[0].content }}" };
const options: TransformersOptions = { template, temperature: 0.8, top_p: 0.9, max_new_tokens: 3 };
let shown = "";
const first: Reply = await generate(generator, messages, {
  ...options,
  suppress_tokens: [50256],
  onText: (text) => (shown += text),
  logprobs: true,
  top_logprobs: 2,
});
const reason: FinishReason = first.finish_reason;
assert.deepEqual([reason, first.text, first.warnings], ["length", shown, []]);
const logprobs: Logprob[] = first.logprobs ?? [];
assert.deepEqual(
  logprobs.map(({ token }) => token),
  first.tokens,
);
assert.ok(logprobs.every(({ logprob, top }) => top.length === 2 && logprob <= top[0].logprob));

const { model, tokenizer } = generator;
const again = { ...options, tokenizer, suppress_tokens: [50256], seed: first.seed };
assert.equal((await generate(model, messages, again)).text, first.text);
const aborted = await generate(generator, "Once", { signal: AbortSignal.abort() });
assert.deepEqual([aborted.finish_reason, aborted.text], ["abort", ""]);

const sampler = await createSampler({ min_p: 0.05 });
const [greedy] = await generator("Once", addSampler({ max_new_tokens: 2, top_k: 1 }, sampler));
const { text } = await generate(generator, "Once", { max_new_tokens: 2 });
assert.equal(greedy.generated_text, `Once${text}`);

const script = tokenizer.encode("One two three");
const forward: Forward = ([last]) => {
  const logits = new Float32Array(50257);
  logits[script[script.indexOf(last) + 1] ?? 50256] = 30;
  return logits;
};
const generation_config = { eos_token_id: 50256, stop_strings: ["hre"] };
const stopped = await generateWith(forward, [script[0]], { tokenizer, generation_config });
assert.deepEqual([stopped.text, stopped.finish_reason], [" two t", "stop"]);
const ended = await generateWith(forward, [script[0]], { tokenizer, eos_token_id: 50256 });
assert.deepEqual([ended.text, ended.finish_reason], [" two three", "end"]);

console.log("ok");
