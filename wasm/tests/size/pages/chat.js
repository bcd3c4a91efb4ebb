import { generate } from "picosampler/generate";

const options = { temperature: 0.7, stop: "\n\n", logprobs: true, onText: console.log };
console.log(await generate(globalThis.pipeline, [{ role: "user", content: "Hi" }], options));
