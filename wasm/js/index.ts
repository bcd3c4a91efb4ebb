export { LogitsBuffer } from "./buffer.js";
export { SamplerError } from "./error.js";
export { init } from "./load.js";
export { presets } from "./presets.js";
export { createSampler, Sampler } from "./sampler.js";
export type * from "./types.js";
