import "picosampler/full";
import { createSampler } from "picosampler";

const sampler = await createSampler({ top_p: 0.9, smoothing_factor: 0.3 });
console.log(sampler.sample(Float32Array.of(0, 1, 2)));
