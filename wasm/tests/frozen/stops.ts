// Stop strings in a loop of the user's own, with the stages of picosampler/full.

import assert from "node:assert/strict";
import "picosampler/full";
import { createSampler } from "picosampler";
import { type Decoder, type Stop, Stops } from "picosampler/stops";
import { logitProcessor } from "picosampler/web-llm";

const PIECES = ["", "Hi", "\nUs", "er:"];
const tokenizer: Decoder = { decode: (tokens) => tokens.map((token) => PIECES[token]).join("") };

const sampler = await createSampler({
  temperature: 0,
  no_repeat_ngram_size: 1,
  min_new_tokens: 3,
  eos_token_id: 0,
});
sampler.endPrompt();
const stops = new Stops(tokenizer, { strings: ["\nUser:"], sequences: [[3, 3]], prompt: [1] });
const shown: string[] = [];
while (!stops.matched) {
  const token = sampler.sample(Float32Array.of(4, 3, 2, 1));
  sampler.accept(token);
  shown.push(stops.push(token));
}
const stop: Stop = stops.matched;
assert.deepEqual([shown, stop], [["Hi", "", ""], { list: "strings", index: 0 }]);
assert.deepEqual([sampler.newTokens, stops.cut("Hi\nUser: more")], [3, "Hi"]);
stops.reset();
assert.deepEqual([stops.push(2), stops.flush()], ["", "\nUs"]);
stops.dispose();

const processor = logitProcessor(await createSampler());
const request = processor.prepare({ messages: [], seed: 1, logit_bias: { 1: 99 }, logprobs: true });
assert.deepEqual(request.messages, []);
processor.processLogits(Float32Array.of(0, 0));
assert.equal(processor.logprobs[0][0].token, 1);

console.log("ok");
