import { createSampler } from "picosampler";

const sampler = await createSampler({ top_p: 0.9, temperature: 0.8 });
console.log(sampler.sample(Float32Array.of(0, 1, 2)));
