// The three adapters, against their hosts' published types.

import assert from "node:assert/strict";
import { env, pipeline } from "@huggingface/transformers";
import type { LogitProcessor, MLCEngineConfig } from "@mlc-ai/web-llm";
import { Tensor } from "onnxruntime-web";
import { createSampler } from "picosampler";
import { lastRow } from "picosampler/onnxruntime";
import { logitsProcessor, withSampler } from "picosampler/transformers";
import { logitProcessor } from "picosampler/web-llm";

const sampler = await createSampler({ top_p: 0.9, min_p: 0.05, seed: 42 });

env.localModelPath = process.env.MODELS ?? "";
env.allowRemoteModels = false;
const generator = await pipeline("text-generation", "distilgpt2", { dtype: "fp32" });
const logprobs: number[] = [];
const sampling = withSampler(sampler, {
  pad_token_id: 50256,
  sample(own, logits) {
    const { token, logprob } = own.inspect(logits);
    logprobs.push(logprob);
    return token;
  },
});
const write = () => generator("Once upon a time", { max_new_tokens: 3, ...sampling });
assert.deepEqual(await write(), await write());
assert.equal(logprobs.length, 6);

const batch = { data: Float32Array.of(0, 30, 30, 0), dims: [2, 2] };
const forced = logitsProcessor(sampler)([[0n], [1n]], batch).data;
assert.deepEqual([...forced], [-Infinity, 0, 0, -Infinity]);

const processor: LogitProcessor = logitProcessor(sampler);
const config: MLCEngineConfig = { logitProcessorRegistry: new Map([["a-model", processor]]) };
const row = config.logitProcessorRegistry?.get("a-model")?.processLogits(Float32Array.of(0, 30));
assert.deepEqual(row, Float32Array.of(-Infinity, 0));
processor.processSampledToken(1);
processor.resetState();

const output: Tensor = new Tensor("float32", [30, 0, 0, 0, 0, 30], [1, 2, 3]);
assert.equal(sampler.sample(lastRow(output)), 2);

console.log("ok");
